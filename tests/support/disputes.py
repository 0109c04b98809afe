"""A daemon that holds a real dispute."""

from PIL import Image
from support import paper

HOSTILE_NAME = "<img src=x onerror=alert(1)>[red]in[|x]\x1b[2J.png"
HOSTILE_LINES = ["<script>alert(1)</script> hostile", "[bold]in[/x] ![a](http://a.invalid/b)"]


def add_dispute(home, stand_in):
    """Starts the daemon. The model reads the smudged total the other way than the quick reader does."""
    home.attach(stand_in("\n\n".join(paper.BILL))).start()
    document = home.add("bill.png", paper.encoded(paper.smudged_bill()))
    assert document["pages"][0]["verdict"] == "disputed"
    return document


TWO_AMOUNTS = ["Northfield Water Ltd", "Standing charge 84.10", "Water bill", "Total amount due 184.62"]


def twice_smudged(heading=TWO_AMOUNTS[0]):
    """A bill on which both amounts could have a 3 for their 8."""
    lines = [heading, *TWO_AMOUNTS[1:]]
    return Image.blend(paper.image(lines), paper.image([line.replace("84.", "34.") for line in lines]), 0.72)
