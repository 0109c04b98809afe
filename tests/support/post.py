"""A household's letters and bills, as lines of text."""

from datetime import date, timedelta

from support import paper

WATER, POWER = "DE89370400440532013000", "DE02120300000000202051"
SIZE = (420, 420)


def day(days_from_now):
    return date.today() + timedelta(days_from_now)


def bill(number, total="184.62", dated=-5, sender="Northfield Water Ltd", iban=WATER, heading="Invoice", more=()):
    return [
        sender,
        f"{len(sender)} Mill Lane, Leeds LS{len(sender)} 4AB",
        f"www.{sender.split()[0].lower()}.example",
        heading,
        f"Invoice number: INV-{number}",
        f"Invoice date: {day(dated):%d %B %Y}",
        f"Total amount due: EUR {total}",
        f"Due date: {day(dated + 14):%d %B %Y}",
        f"IBAN: {iban}",
        *more,
    ]


def pdf(*pages):
    return paper.digital(*pages, size=SIZE)


def scanned(*pages):
    return paper.stack(*(paper.image(lines, size=SIZE) for lines in pages))


def receipt(shop, total, left=24):
    lines = [shop, "12 High Street, Leeds", "Tel 0113 496 0000", "RECEIPT", "14/03/2026 10:42", "Bread 1.00"]
    lines += [f"Milk {total - 1:.2f}", f"TOTAL GBP {total:.2f}", "CASH 20.00", f"CHANGE {20 - total:.2f}", "Thank you"]
    return [(left, 40 + 22 * row, line) for row, line in enumerate(lines)]


DISCHARGE = [
    "Riverside General Hospital",
    "DISCHARGE SUMMARY",
    "Patient name: Hester Maddingley",
    "Date of birth: 14 June 1961",
    "Admission date: 4 March 2026",
    "Discharge date: 9 March 2026",
    "Attending physician: Dr Okafor",
    "Diagnosis: pneumonia, treated with antibiotics",
    "Total protein 68.50",
    "Follow-up at the clinic within 14 days.",
]
STATEMENT = [
    "Harbourside Bank",
    "Checking account statement",
    "February 1, 2026 through February 28, 2026",
    "Beginning balance $1,204.10",
    "Total deposits $2,210.40",
    "Total withdrawals $1,980.25",
    "Ending balance $1,434.25",
    "Tell us of any error within 60 days.",
]
PAYSLIP = [
    "Lintel Works Inc.",
    "Earnings Statement",
    "Pay date: March 27, 2026",
    "Gross pay $3,000.00",
    "Federal income tax $560.10",
    "Social security $229.50",
    "Net pay $2,210.40",
    "Gross year to date $9,000.00",
]
TAX_FORM = [
    "Wage and Tax Statement",
    "Tax year 2025",
    "Employer's name, address, and ZIP code",
    "Lintel Works Inc.",
    "Employer identification number 12-3456789",
    "Wages, tips, other compensation 36000.00",
    "Federal income tax withheld 6721.20",
    "Medicare tax withheld 522.00",
]
LETTER = [
    "Ashby Housing Association",
    "4 Canal Street, Leeds LS1 4AB",
    "12 March 2026",
    "Re: Repairs to the stairwell",
    "Dear Mrs Maddingley,",
    "I am writing to let you know that the painters come next month.",
    "Yours sincerely,",
]


def policy(start, end):
    return [
        "DECLARATIONS",
        "Homeowners policy",
        "Policy number: HO-448120",
        f"Policy period: {start} to {end}",
        "Named insured: Hester Maddingley",
        "Dwelling $320,000.00",
        "Personal liability $100,000.00",
        "Deductible $1,000.00",
        "Total annual premium $812.00",
        "Thank you for choosing Thornbury Mutual.",
        "www.thornburymutual.example",
    ]
