import csv
import io

from support import paper

HEADER = ("Item", "Note", "Amount")
FIRST = [HEADER, ("Rent", "=1+2", "-875.00"), ("Café", "@home", "12.40"), ("Fee", "-x", "3.00")]
SECOND = [HEADER, ("Gas", "March", "61.10"), ("Water", "April", "20.00"), ("Bus", "May", "2.80")]
OTHER = [("Meter", "From", "To"), ("Day", "100", "180"), ("Night", "40", "55")]


def test_tables_as_csv(home):
    id = home.start().add("a.pdf", paper.joined(*map(paper.table, (FIRST, SECOND, OTHER))))["id"]
    assert [table["pages"] for table in home.api(f"documents/{id}/tables")["tables"]] == [[1, 2], [3]]
    response = home.request("GET", f"/api/v1/documents/{id}/tables/1.csv")
    assert response.data.startswith(b"\xef\xbb\xbf")
    assert list(map(tuple, csv.reader(io.StringIO(response.data.decode("utf-8-sig"))))) == [
        HEADER,
        ("Rent", "'=1+2", "-875.00"),
        ("Café", "'@home", "12.40"),
        ("Fee", "'-x", "3.00"),
        *SECOND[1:],
    ]
    assert "has 2 tables" in home.api(f"documents/{id}/tables/3.csv", status=404)["error"]
    shown = home.request("GET", f"/documents/{id}?page=2").data.decode()
    assert ">61.10</span></td>" in shown
    assert f"documents/{id}/tables/1.csv" in shown
    home.stop()
    assert home.run("tables", id, 2).stdout.splitlines() == ["\ufeffMeter,From,To", "Day,100,180", "Night,40,55"]
    home.run("tables", id, "--out", "sheets")
    assert (home.root / "sheets" / f"document {id} table 1.csv").read_bytes() == response.data
