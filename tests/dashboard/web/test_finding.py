import io
import zipfile

from support import paper


def bill(sender, date, total, *more):
    return paper.digital([f"{sender} Ltd", "Invoice", f"Date: {date}", f"Total {total}"], *more)


def test_filters_sums_sorting_and_exports(home):
    home.start().add("a.pdf", bill("Northfield Water", "2 May 2025", "$10.10", ["The meter was changed."]))
    home.add("b.pdf", bill("Northfield Water", "2 June 2025", "$30.20"))
    home.add("c.pdf", bill("Northfield Water", "2 May 2026", "$20.00"))
    home.add("d.pdf", bill("Aldmere Gas", "3 May 2025", "£5.00", ["The meter is fine."]))
    home.add("broken statement.pdf", b"%PDF-1.4\n%%EOF")
    wanted = "sender=water&since=2025&until=2025"
    assert (found := home.api(f"documents?{wanted}"))["count"] == 2
    assert found["sums"] == {"USD": "40.30"}
    orders = {
        sort: [each["id"] for each in home.json("list", "--kind", "invoice", "--sort", sort)["documents"]]
        for sort in ("total", "date", "sender")
    }
    assert orders == {"total": [2, 3, 1, 4], "date": [3, 2, 4, 1], "sender": [4, 3, 2, 1]}
    assert home.search("northfield meter") == [(1, 2)]
    assert home.search("broken") == [(5, 1)]
    assert home.api("search?since=2026-05&until=2026-05")["count"] == 1
    assert "label:" in home.api("search?q=lable:tax")["hint"]
    assert len(home.request("GET", f"/api/v1/documents.csv?{wanted}").data.splitlines()) == 3
    archive = zipfile.ZipFile(io.BytesIO(home.request("GET", f"/api/v1/documents.zip?{wanted}").data))
    assert [archive.read(name)[:4] for name in archive.namelist()] == [b"%PDF"] * 2
