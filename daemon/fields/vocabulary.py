"""Words that mark a document's kind, dates and totals, folded as `text.fold` leaves them.

English, German, French, Dutch, Spanish, Italian, Portuguese, Polish and the Scandinavian languages.
"""

import re


def _any(*patterns: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(patterns)})\b")


KINDS = {
    "reminder": _any(r"payment reminder|final notice|\w*mahnung|zahlungserinnerung|rappel de paiement|aanmaning"),
    "payslip": _any(
        r"pay ?slip|pay stub|(?:lohn|gehalts|entgelt)abrechnung|bulletin de (?:paie|salaire)|loonstrook|nomina"
    ),
    "receipt": _any(
        r"receipt|cash bill|cash sale|quittung|kassen(?:bon|beleg)|recu|kassabon|recibo|scontrino|ricevuta|paragon"
    ),
    "invoice": _any(r"invoice|bill(?! to)|\w*rechnung|facture|factuur|factura|fattura|fatura|faktura"),
    "statement": _any(r"statement|kontoauszug|releve|\w*afschrift|extracto|estratto conto"),
    "contract": _any(r"contract|agreement|\w*vertrag|contrat|overeenkomst|contrato|contratto|umowa"),
    "policy": _any(r"insurance policy|policy schedule|versicherungsschein|polis\w*|poliza|polizza"),
    "certificate": _any(
        r"certificate|\w*bescheinigung|\w*zeugnis|\w*urkunde|attestation|certificat|certificado|certificato"
    ),
    "quote": _any(r"quotation|quote|estimate|angebot|kostenvoranschlag|devis|offerte|presupuesto|preventivo"),
    "order": _any(r"purchase order|order confirmation|auftragsbestatigung|lieferschein|bon de commande|delivery note"),
    "notice": _any(r"notice|\w*bescheid|mitteilung|avis|beschikking"),
    "letter": _any(r"dear|sehr geehrte\w?|madame|monsieur|geachte|estimad[oa]s?|gentile|egregio|szanown\w+"),
}
SUBJECT = re.compile(
    r"(?:subject|re|betreff|betrifft|objet|onderwerp|betreft|asunto|oggetto) ?: *(.{4,})", re.IGNORECASE
)

ISSUE_DATE = _any(
    r"(?:invoice|bill|billing|issue|statement|document|letter|receipt|tax|notice) date",
    r"date (?:of (?:issue|invoice)|issued)",
    r"issued(?: on)?|(?:rechnungs|ausstellungs|beleg|brief|factuur|faktura|bescheid)dat(?:um|o)|ausgestellt am",
    r"date (?:de (?:la )?factur\w+|d emission|d edition)|(?:facture|fait a) .{0,30}(?:du|le)",
    r"fecha (?:de )?(?:factura|emision)|data (?:fattura|emissione|de emissao|wystawienia)",
)
ANY_DATE = _any(r"dated?|datum|fecha|data|dato|den|vom|le")
OTHER_DATE = _any(
    r"due|pay (?:by|before)|payable|paid by|expir\w*|valid\w*|until|before|deadline|birth\w*|born|dob|d o b",
    r"period|since",
    r"\w*fallig\w*|zahlbar|zahlungsziel|bis|geb\w*|gultig\w*|\w*zeitraum|seit|spatestens|renew\w*|next",
    r"echeance|limite|avant|jusqu\w*|naissance|nee? le|periode|\w*verval\w*|uiterlijk|betalen voor|geldig",
    r"vencim\w+|nacimiento|nascita|nascimento|scadenza|entro|nat[oa] il|termin\w*|urodzenia|forfall\w*",
)
SIDE_DATE = _any(
    r"order\w*|deliver\w*|ship\w*|bestell\w*|liefer\w*|leistung\w*|commande|livraison|lever\w*|start\w*|from|to"
)

FINAL_TOTAL = _any(
    r"(?:amount|total|balance) (?:now )?(?:due|payable|to pay)|grand total|invoice total|total amount",
    r"round\w* (?:d )?total",
    r"please pay|nett? total|total \w* ?(?:incl\w*|inkl\w*|ttc|facture|factura|a payer|a pagar)",
    r"net a payer|montant (?:ttc|du)",
    r"(?:gesamt|rechnungs|end|zahl|brutto)(?:betrag|summe)|zu zahlen\w*|te betalen|totaalbedrag|factuurbedrag",
    r"importe total|totale (?:fattura|documento)|da pagare|do zaplaty|att betala",
)
ANY_TOTAL = _any(r"total|totaal|totale|totalt|summe|gesamt|betrag|montant|importe|razem|suma|i alt")
PART_TOTAL = _any(
    r"sub ?tota\w+|sous total|zwischensumme|excl\w*|exkl\w*|ht|netto\w*|before|ohne|previous|qty|quantity|items?",
    r"discount|saving\w*|rabatt|tender\w*|change|points|total (?:vat|tax|gst|tva|btw|mwst|iva)|(?:vat|tax|gst) total",
)

LEGAL_FORM = _any(
    r"gmbh|ag|kg|e v|ltd|limited|llc|llp|plc|inc|corp|corporation|company|b v|n v|bv|nv|s a|sarl|sas|s l|s p a|spa|srl",
    r"sp z o o|ab|oy|a s|aps|sdn bhd|bhd|pty|bank|council|versicherung\w*|stadtwerke|finanzamt|sparkasse|gemeente",
)
ADDRESSEE = _any(r"mr|mrs|ms|miss|herrn?|frau|mme|dhr|mevr|attn|t a v|bill to|ship to|customer|page|seite|tel|fax|www")

CURRENCIES = {"€": "EUR", "£": "GBP", "$": "USD", "¥": "JPY", "RM": "MYR", "zł": "PLN", "Kč": "CZK", "DH": "MAD"} | {
    code: code
    for code in ["EUR", "USD", "GBP", "CHF", "CAD", "AUD", "NZD", "SEK", "NOK", "DKK", "PLN", "CZK", "HUF", "CNY"]
}
