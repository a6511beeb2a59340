import polars as pl

import ludens


def many_treatments():
    columns = {"subject": range(501), "treatment": range(501), "supergame": 1, "round": 1}
    ludens.battery("grim", humans=pl.DataFrame(columns | {"choice": "C", "other_choice": "C"}))


def environment(name, **options):
    def build():
        from ludens.playing import environments

        getattr(environments, name)(**options)

    return build


CASES = {
    "MAX_MATCHES": (lambda: ludens.play(against="grim", matches=100_001), "to 100,000"),
    "MAX_BATTERY_ROUNDS": (lambda: ludens.battery("grim", rounds=100_001), "to 100,000"),
    "MAX_BATTERY_SAMPLES": (lambda: ludens.battery("grim", samples=10_001), "to 10,000"),
    "MAX_TREATMENTS": (many_treatments, "501 is over the limit of 500"),
    "MAX_MEMORY": (environment("RepeatedEnvironment", memory=1_001), "to 1,000"),
    "MAX_MEMBERS": (environment("SocietyEnvironment", agents=201), "to 200"),
}
