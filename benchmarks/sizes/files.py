"""Reading and writing games."""

import ludens
from benchmarks.sizes import pair


def prepare() -> None:
    for size in 150, 475:
        for extension in "csv", "xlsx":
            ludens.save(f"random:size={size}", f"table-{size}.{extension}")
    for size in 400, 1265:
        ludens.save(f"random:size={size}", f"table-{size}.nfg")
    for size in 20, 43:
        ludens.save(f"random:size={size},players=3", f"outcomes-{size}.csv")
    for ranks in 5, 10:
        ludens.save(f"leduc:ranks={ranks}", f"leduc-{ranks}.efg")


CASES = [
    pair("cells of a CSV table", "convert table-{}.csv out.json", 150, 475),
    pair("cells of a workbook", "convert table-{}.xlsx out.xlsx", 150, 475),
    pair("cells of an .nfg file", "convert table-{}.nfg out.md", 400, 1265),
    pair("rows of a list of outcomes", "convert outcomes-{}.csv out.nfg", 20, 43),
    pair("nodes of an .efg file", "convert leduc-{}.efg out.json", 5, 10),
]
