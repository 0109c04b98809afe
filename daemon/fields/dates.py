"""The days that may be a document's own date, or the one to pay by."""

import datetime
import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator

from scanward.daemon.basics.trees import Measurements
from scanward.daemon.config.settings import DateOrder
from scanward.daemon.fields.amounts import has_amount
from scanward.daemon.fields.candidates import Candidate, heading_over, named, surroundings_of
from scanward.daemon.fields.concepts import meaning_of_label
from scanward.daemon.fields.countries import best_of, countries
from scanward.daemon.fields.date_forms import PrintedDate, dates_in
from scanward.daemon.fields.sheet import Sheet, Spot

_TIME = re.compile(r"\d:\d\d")
_COUNT_OF_DAYS = re.compile(r"(?<![\d.,/-])\d{1,3}(?![\d.,/%-])")
# In characters: a count and the word "days" are no further apart, nor are the two ends of a period.
_DAYS_REACH = 10
_PERIOD_REACH = 10
_MOST_COUNTED, _MOST_DAYS = 5, 400


class Dates:
    """A sheet's dates. `undecided` are those whose day and month nothing tells apart; they are no `candidates`."""

    def __init__(self, sheet: Sheet, by_country: dict[str, Measurements], usual: DateOrder | None) -> None:
        self._sheet, self._usual = sheet, usual
        printed = [
            (Spot(sheet, at, *date.match.span()), date)
            for at, row in enumerate(sheet.rows)
            for date in dates_in(row.text)
        ]
        self._shown = Counter(order for _, date in printed if (order := _order_shown(date)))
        self._named = {date.days[None] for _, date in printed if None in date.days}
        self._country = {
            order: best_of([signs for code, signs in by_country.items() if order in countries()[code].orders])["signs"]
            for order in ("DMY", "MDY", "YMD")
        }
        self.undecided = [
            Candidate(day, spot, surroundings_of(spot) | self._order_signs(date, orders))
            for spot, date in printed
            if self._is_undecided(date)
            for day, orders in self._readings(date).items()
        ]
        readings = [
            (spot, day, self._order_signs(date, orders) | _form(spot, date) | _period(printed, at))
            for at, (spot, date) in enumerate(printed)
            for day, orders in self._readings(date).items()
            if not self._is_undecided(date)
        ]
        days = [day for _, day, _ in readings]
        self.candidates = [
            Candidate(day, spot, surroundings_of(spot) | own | standing)
            for (spot, day, own), standing in zip(
                readings, _standing([each[0] for each in readings], days), strict=True
            )
        ]

    def of_issue(self) -> list[Candidate]:
        """Payment may be due years ahead, but a document's own date is no later than the next year."""
        too_late = str(datetime.date.today().year + 2)
        return [each for each in self.candidates if each.value < too_late]

    def to_pay_by(self, issued: Candidate | None) -> list[Candidate]:
        """The printed dates, and those that "within 14 days" and "on receipt" give."""
        if issued is None:
            return self.candidates
        start = datetime.date.fromisoformat(issued.value)
        found = [*self.candidates, *self._counted_from(start), *self._at_once(issued.value)]
        return [
            each.measured(
                {"days_after_issue": _days_between(issued.value, each.value), "is_issue": each.spot == issued.spot}
            )
            for each in found
        ]

    def _counted_from(self, start: datetime.date) -> Iterator[Candidate]:
        for spot, match in self._sheet.find(_COUNT_OF_DAYS):
            unit = next((hit for hit in spot.span(spot.end, spot.end + _DAYS_REACH).hits if hit.cue == "days"), None)
            if unit or {"within", "net"} <= spot.before.cues.keys():
                day = start + datetime.timedelta(days=int(match[0]))
                whole = spot.span(spot.start, unit.end) if unit else spot
                own = {"is_counted": True, "printed_dates": min(len(self.candidates), _MOST_COUNTED)}
                yield Candidate(day.isoformat(), whole, surroundings_of(whole) | own)

    def _at_once(self, issued: str) -> Iterator[Candidate]:
        for at, hits in enumerate(self._sheet.hits):
            for hit in hits:
                if hit.cue == "at_once":
                    spot = Spot(self._sheet, at, hit.start, hit.end)
                    others = self._sheet.cue_counts["days"] + sum(each.value > issued for each in self.candidates)
                    own = {"is_counted": True, "is_at_once": True, "other_terms": min(others, _MOST_COUNTED)}
                    yield Candidate(issued, spot, surroundings_of(spot) | named("own", spot.cues) | own)

    def _readings(self, date: PrintedDate) -> dict[str, list[DateOrder | None]]:
        """The year comes first only where the owner's setting or the country has it so."""
        readings: dict[str, list[DateOrder | None]] = {}
        for order, day in date.days.items():
            if order != "YMD" or self._usual == "YMD" or self._country["YMD"] or len(date.days) == 1:
                readings.setdefault(day, []).append(order)
        is_left_to_the_owner = self._usual in date.days and self._usual is not None and self._is_silent(date)
        return {day: orders for day, orders in readings.items() if self._usual in orders or not is_left_to_the_owner}

    def _is_silent(self, date: PrintedDate) -> bool:
        """Whether nothing on the paper speaks for one order."""
        is_told = self._shown or self._named & set(date.days.values()) or date.match["mark"] == "."
        return not is_told and self._country["DMY"] == self._country["MDY"]

    def _is_undecided(self, date: PrintedDate) -> bool:
        has_two = len({date.days.get("DMY"), date.days.get("MDY")} - {None}) > 1
        return has_two and self._usual not in date.days and self._is_silent(date)

    def _order_signs(self, date: PrintedDate, orders: list[DateOrder | None]) -> Measurements:
        if orders == [None]:
            return {"shows_its_order": True}
        others = [order for order in date.days if order and order not in orders]
        ours = [order for order in orders if order]
        return {
            **{f"order.{order}": True for order in ours},
            "has_other_reading": bool({"DMY", "MDY"} & set(others)),
            "shown_elsewhere": sum(self._shown[each] > 0 for each in ours)
            - sum(self._shown[each] > 0 for each in others),
            "is_named_elsewhere": date.days[ours[0]] in self._named,
            "country_lead": max(self._country[each] for each in ours)
            - max((self._country[each] for each in others), default=0),
            "is_usual": (self._usual in ours) - (self._usual in others),
            "has_dots": date.match["mark"] == ".",
            "is_english": self._sheet.language == "en",
        }


def meaning_of_date_label(spot: Spot, prefix: str = "") -> Measurements:
    """Measure what the words before and over a date mean."""
    before = meaning_of_label(spot.label.text, "date", f"{prefix}label_means")
    return before | meaning_of_label(heading_over(spot).text, "date", f"{prefix}above_means")


def _order_shown(date: PrintedDate) -> DateOrder | None:
    """The order that a date such as 23/09/2026 must be in."""
    orders = [order for order in date.days if order in ("DMY", "MDY")]
    return orders[0] if len(orders) == 1 else None


def _form(spot: Spot, date: PrintedDate) -> Measurements:
    return {
        **meaning_of_date_label(spot),
        "has_whole_year": len(date.match["year"]) == 4,
        "names_its_month": any(map(str.isalpha, spot.text)),
        "characters": len(spot.text),
        "beside_a_time": bool(_TIME.search(spot.before.text + spot.after.text)),
        "beside_an_amount": has_amount(spot.after.text),
        **named("previous", spot.cues_of_row(-1)),
    }


def _period(printed: list[tuple[Spot, PrintedDate]], at: int) -> Measurements:
    def are_joined(first: int) -> bool:
        pair = [spot for spot, _ in printed[max(first, 0) : first + 2]]
        return len(pair) == 2 and pair[0].at == pair[1].at and pair[1].start - pair[0].end <= _PERIOD_REACH

    return {"starts_a_period": are_joined(at), "ends_a_period": are_joined(at - 1)}


def _standing(spots: list[Spot], days: list[str]) -> Iterator[Measurements]:
    """How each day stands among the others."""
    ordered, repeats = sorted(set(days)), Counter(days)
    places = {spot: at for at, spot in enumerate(dict.fromkeys(spots))}
    labelled = sum("date" in spot.label.cues for spot in places)
    for spot, day in zip(spots, days, strict=True):
        counts = {
            "earlier_days": bisect_left(ordered, day),
            "later_days": len(ordered) - bisect_right(ordered, day),
            "repeats": repeats[day] - 1,
            "dates_before": places[spot],
            "dates_after": len(places) - 1 - places[spot],
            "others_labelled": labelled - ("date" in spot.label.cues),
        }
        yield {name: min(count, _MOST_COUNTED) for name, count in counts.items()} | {
            "days_to_latest": _days_between(day, ordered[-1]),
            "is_last_century": day < "2000",
        }


def _days_between(first: str, second: str) -> int:
    days = (datetime.date.fromisoformat(second) - datetime.date.fromisoformat(first)).days
    return max(-_MOST_DAYS, min(days, _MOST_DAYS))
