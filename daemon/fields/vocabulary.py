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
# This kind turns the total's sign, so only a heading or an embedded invoice gives it, and never the text model.
CREDIT_NOTE = _any(
    r"credit (?:note|memo|invoice)|(?:rechnungs|storno)?gutschrift|stornorechnung|rechnungskorrektur",
    r"^avoir$|facture d avoir|note de credit|credit(?:nota|factuur)|nota (?:de|di) credito",
    r"factura de abono|kredit(?:nota|faktura)",
)
SUBJECT = re.compile(
    r"(?:subject|re|betreff|betrifft|objet|onderwerp|betreft|asunto|oggetto) ?: *(.{4,})", re.IGNORECASE
)

ISSUE_DATE = _any(
    r"(?:invoice|bill|billing|issue|statement|document|letter|receipt|tax|notice) date",
    r"date (?:of (?:issue|invoice)|issued)",
    r"issued(?: on| at)?|(?:rechnungs|ausstellungs|beleg|brief|factuur|faktura|bescheid)dat(?:um|o)|ausgestellt am",
    r"date (?:de (?:la )?factur\w+|d emission|d edition)|(?:facture|fait a) .{0,30}(?:du|le)",
    r"fecha (?:de )?(?:factura|emision)|data (?:fattura|emissione|de emissao|wystawienia)",
)
ANY_DATE = _any(r"dated?|datum|fecha|data|dato|den|vom|le|tarih")
OTHER_DATE = _any(
    r"due|pay (?:by|before)|payable|paid by|expir\w*|valid\w*|until|before|deadline|birth\w*|born|dob|d o b",
    r"period|since",
    r"\w*fallig\w*|zahlbar|zahlungsziel|bis|geb\w*|gultig\w*|\w*zeitraum|seit|spatestens|renew\w*|next|associee",
    r"echeance|limite|avant|jusqu\w*|naissance|nee? le|periode|\w*verval\w*|uiterlijk|betalen voor|geldig",
    r"vencim\w+|nacimiento|nascita|nascimento|scadenza|entro|nat[oa] il|termin\w*|urodzenia|forfall\w*",
)
SIDE_DATE = _any(
    r"order\w*|deliver\w*|ship\w*|bestell\w*|liefer\w*|leistung\w*|commande|livraison|lever\w*|start\w*|from|to"
)

DUE_DATE = _any(
    r"due(?: date| on| by)?|pay\w* (?:by|before|until)|remit \w*",
    r"(?:zahlbar|\w*weisen|zahlen|zahlung)\b.*\bbis(?: zum)?",
    r"\w*fallig\w*|zahlungsziel|echeance|date limite|(?:payer|regler) avant|verval(?:dag|datum)|betalen voor",
    r"uiterlijk|vencim\w+|scadenza|termin platnosci|forfall\w*|son odeme",
)
DEBIT_DAY = _any(r"(?:am|zum|on|le|op|el|il|about)$")
DEBIT = _any(r"abgebucht|buchen|eingezogen|einziehen|lastschrift|ihrem konto|direct debit|collect\w*|prelev\w+|incasso")
ENDS_IN_DATED = _any(r"(?:vom|du|dated|del|van)$")
NOT_ENGLISH = _any(
    r"und|der|fur|bitte|ihre?|wir|rechnung|datum|les|vous|votre|pour|facture|het|een|voor|uw|factuur|los|para|por",
    r"fecha|factura|della|fattura|nao|och|att|ikke|jest|sie|mit|des",
)

NET_PAY = _any(
    r"net (?:pay|salary|wages)|take home|auszahlung\w*|netto ?(?:verdienst|lohn|loon|bezug|in busta)",
    r"net a payer|uit te betalen|liquido a percibir",
)
FINAL_TOTAL = _any(
    r"(?:amount|total|balance) (?:now )?(?:due|payable|to pay)|due payable|grand total|invoice total|total amount",
    r"round\w* (?:d )?total|gross (?:total|amount)|total gross",
    r"please pay|nett total|(?:total|summe) \w* ?(?:incl\w*|inkl\w*|facture|factura|a payer|a pagar)",
    r"ttc|a payer|montant du|\w*summe brutto",
    r"(?:gesamt|rechnungs|end|zahl|brutto)(?:betrag|summe|total)|zu zahlen\w*|te betalen|totaalbedrag|factuurbedrag",
    r"importe total|totale (?:fattura|documento)|da pagare|do zaplaty|att betala|odenecek",
)
ANY_TOTAL = _any(
    r"total|totaal|totale|totalt|summe|gesamt|betrag|montant|importe|razem|suma|i alt|toplam|brutto",
)
CREDIT = _any(r"(?:ihr |your )?(?:guthaben|gutschrift\w*|erstattung\w*|refund|credit)")
PART_TOTAL = _any(
    r"sub ?tota\w+|sous total|zwischensumme|excl\w*|exkl\w*|ht|hors|\w*netto\w*|net|before|ohne|qty|quantity|items?",
    r"discount|saving\w*|\w*rabatt\w*|tender\w*|change|points",
    r"total (?:vat|tax|gst|tva|btw|mwst|iva)|(?:vat|tax|gst) total",
)
AFTER_A_DEDUCTION = _any(r"(?:after|nach|apres|na|dopo|tras) \w+")
TAX = _any(r"vat|tax|gst|tva|btw|b t w|mwst|ust|\w*steuer|iva|moms|kdv")
INCLUDING = _any(r"incl\w*|inkl\w*|inc|with")
BALANCE = _any(r"balance|\w*saldo|kontostand|solde")
EARLIER_BALANCE = _any(
    r"(?:previous|prior|last|opening|unpaid|past due) \w* ?(?:balance|bill)|(?:brought|balance) forward|arrears",
    r"(?:alter|bisheriger) \w*saldo|ruckstand|solde (?:precedent|anterieur)|saldo anterior|vorig saldo",
)

_NUMBER = r"(?:no|nr|n|number|num|nummer|numero|id)"
_OWN_KIND = (
    r"(?:invoice|receipt|credit note|statement|quote|delivery note|\w*rechnung|gutschrift|quittung|facture|factuur"
    r"|factura|fattura|fatura|faktura)"
)
DOCUMENT_NUMBER = _any(
    rf"(?:{_OWN_KIND}|bill|beleg|document)s? ?{_NUMBER}$|{_NUMBER} (?:de )?(?:la )?{_OWN_KIND}$",
    rf"{_OWN_KIND} (?:du|vom) [\d ]+ {_NUMBER}$",
)
BARE_KIND = _any(rf"{_OWN_KIND}$")
REFERENCE = _any(rf"(?:ref|reference|referenz|\w*zeichen|kenmerk|referencia|riferimento)(?: {_NUMBER})?$")
CUSTOMER_NUMBER = _any(
    rf"(?:customer|client|acc(?:oun)?t|policy|member\w*|kunden|vertrags|versicherungs\w*|klant|debiteur) ?{_NUMBER}$",
    rf"{_NUMBER} (?:de )?(?:client|cliente|contrat)$",
)
OTHERS_NUMBER = _any(r"order|bestell\w*|commande|bank|associee|previous|original|vat|tax|your ref\w*|ihr zeichen")
OWNERS_ACCOUNT = _any(
    r"ihre[ms]? (?:bank|giro)?konto\w*|ihre (?:iban|bankverbindung)|your (?:bank )?(?:account|details|iban)",
    r"votre (?:compte|iban)|uw (?:bank)?rekening\w*|uw iban|su cuenta|suo conto|zahler\w*|debtor|debiteur iban",
    r"\w*lastschrift\w*|abgebucht|abbuch\w+|buchen wir|wir buchen|ziehen wir|wir ziehen|eingezogen|einziehen",
    r"direct debit|debited|(?:collect|take)\w* (?:\w+ ){0,8}from",
    r"prelev\w+|incasso|afgeschreven|domiciliac\w+|addebit\w+",
)
PAYEES_ACCOUNT = _any(
    r"our (?:bank )?(?:account|details|iban)|pay(?:able)? (?:in)?to|transfer|remit\w*|payee|beneficiary|bank details",
    r"unser\w* (?:bank\w*|konto|iban)|bankverbindung|uberweis\w+|\w*empfanger|notre compte|virement|beneficiaire",
    r"onze rekening|over(?:te)?maken|over te maken|t n v|transferencia|bonifico",
)

LEGAL_FORM = _any(
    r"gmbh|ag|kg|e v|ltd|limited|llc|llp|plc|inc|corp|corporation|company|b v|n v|bv|nv|s a|sarl|sas|s l|s p a|spa|srl",
    r"sp z o o|ab|oy|a s|aps|sdn bhd|bhd|pty|bank|council|versicherung\w*|stadtwerke|finanzamt|sparkasse|gemeente",
    r"association|society|utilities|insurance",
)
LEGAL_FORM_AS_PRINTED = re.compile(r"(?:GmbH(?: & Co\.? KG)?|\b(?:AG|KG|Ltd|Limited|LLC|Inc|plc|B\.V|SARL|SAS))\b\.?")
FROM = _any(
    r"from|seller|supplier|vendor|issued by|absender|verkaufer|lieferant|rechnungs(?:er)?steller|vendeur",
    r"emetteur|afzender|leverancier|emisor|fornitore",
)
TO = _any(
    r"to|(?:bill|billed|invoice|ship|shipped|sold|deliver|service) (?:to|address)|customer(?: name)?|client|buyer|attn",
    r"\w*empfanger|kaufer|kunde|(?:rechnungs|liefer)(?:adresse|anschrift)|(?:adresse|nom) du client|acheteur",
    r"destinat\w+|facture a|klant|factuuradres|t a v|cliente|zahlbar durch|employee",
)
TITLE = _any(r"mr|mrs|ms|miss|herrn?|frau|familie|mme|monsieur|madame|dhr|mevr|sra?")
CLOSING = _any(
    r"yours \w+|(?:kind|best|warm) regards|regards|sincerely|mit freundlichen \w+|freundliche gru\w+|cordialement",
    r"met vriendelijke \w+|atentamente|(?:cordiali|distinti) saluti",
)
# Words that make a line a label, and so no name.
LABEL = _any(
    r"dated?|\w*datum|page|seite|tel|phone|telefon|fax|www|e ?mail|iban|bic|total|logo|\w*nummer|number|address",
    r"credit note|gutschrift",
    r"anschrift|description|quantity|amount|copy|original|paid|terms|\w*wahrung|thank|danke?|merci",
)

CURRENCY_FOLLOWS = _any(r"(?:in|en|em|i|currency|wahrung|devise|valuta|moneda|waluta|amount|total|price|betrag)$")
CURRENCIES = {"€": "EUR", "£": "GBP", "$": "USD", "¥": "JPY", "₹": "INR", "₺": "TRY", "₽": "RUB", "₩": "KRW"}
CURRENCIES |= {"RM": "MYR", "zł": "PLN", "Kč": "CZK", "DH": "MAD", "TL": "TRY", "Rs": "INR", "Fr.": "CHF"}
CURRENCIES |= {"US$": "USD", "C$": "CAD", "CA$": "CAD", "A$": "AUD", "AU$": "AUD", "NZ$": "NZD", "R$": "BRL"}
CURRENCIES |= {"S$": "SGD", "HK$": "HKD"}
CURRENCIES |= {"Euro": "EUR", "EURO": "EUR", "euros": "EUR", "pounds": "GBP"}
_CODES = "EUR USD GBP CHF CAD AUD NZD SGD HKD SEK NOK DKK PLN CZK HUF RON CNY JPY INR TRY ZAR BRL MXN MYR"
CURRENCIES |= {code: code for code in _CODES.split()}
