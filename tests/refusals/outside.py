import ludens

CASES = {
    "MAX_CONCURRENCY": (lambda: ludens.OutsideAgent(print, concurrency=257), "to 256"),
    "MAX_RETRIES": (lambda: ludens.OutsideAgent(print, retries=21), "to 20"),
}
