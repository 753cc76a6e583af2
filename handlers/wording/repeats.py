"""A repeat in words, so that the user can see it was understood."""

from datetime import timedelta

from domain.recurrence import Dose, Repeat, Unit
from domain.user import Language
from handlers.wording.words import Words

_LUNAR_MONTHS = ("正", "二", "三", "四", "五", "六", "七", "八", "九", "十", "冬", "腊")
_DIGITS = "十一二三四五六七八九"


def describe(repeat: Repeat, pinned_to: str | None, words: Words) -> str:
    rule = _interval(repeat, words) if repeat.step else _days(repeat, words)
    if repeat.since_done:
        rule = words("since_done", gap=_gap(repeat, words))
    if repeat.times:
        rule = words("at_times", rule=rule, times=words.joined([words.clock(at) for at in sorted(repeat.times)]))
    parts = [rule + (words("on_clock_of", city=words.city(pinned_to)) if pinned_to else "")]
    if repeat.cycle:
        parts.append(
            words(
                "days_on_and_off", on=words.span(timedelta(repeat.cycle[0])), off=words.span(timedelta(repeat.cycle[1]))
            )
        )
    if repeat.lead:
        parts.append(words("ahead", span=words.span(repeat.lead)))
    if repeat.until:
        parts.append(words("until", day=words.dated(repeat.until.date())))
    return words("gap").join(parts)


def doses(repeat: Repeat, words: Words) -> str:
    def step(dose: Dose) -> str:
        return (
            words("dose_for", dose=dose.amount, span=words.span(timedelta(days=dose.days)))
            if dose.days
            else dose.amount
        )

    return words("doses", doses=" → ".join(map(step, repeat.doses)))


def _gap(repeat: Repeat, words: Words) -> str:
    if repeat.unit in (Unit.MONTH, Unit.YEAR):
        months = repeat.interval * (12 if repeat.unit is Unit.YEAR else 1)
        return words("one_month") if months == 1 else words("months", n=months)
    return words.span(repeat.step or timedelta(days=repeat.interval * (7 if repeat.unit is Unit.WEEK else 1)))


def _interval(repeat: Repeat, words: Words) -> str:
    assert repeat.step
    rule = words("every_hour" if repeat.step == timedelta(hours=1) else "every_span", span=words.span(repeat.step))
    if repeat.hours:
        rule += words("between_hours", first=words.clock(repeat.hours[0]), last=words.clock(repeat.hours[1]))
    return words("gap").join([_days(repeat, words), rule]) if repeat.weekdays or repeat.workdays_of else rule


def _days(repeat: Repeat, words: Words) -> str:
    n = 1 if repeat.step else repeat.interval
    if repeat.festival:
        return words("every_festival")
    if repeat.rule:
        return words("by_its_own_rule")
    if repeat.lunar:
        return _lunar(repeat, words)
    if repeat.unit is Unit.YEAR and repeat.month:
        days = _days_of_month(repeat, words)
        return words("every_year" if n == 1 else "every_n_years", n=n, days=days, month=words.month(repeat.month))
    if repeat.unit is Unit.MONTH:
        return words("every_month" if n == 1 else "every_n_months", n=n, days=_days_of_month(repeat, words))
    if repeat.workdays_of:
        return words("every_workday")
    if repeat.weekdays:
        return words("every_week" if n == 1 else "every_n_weeks", n=n, days=_weekdays(repeat.weekdays, words))
    return words("every_day" if n == 1 else "every_n_days", n=n)


def _weekdays(days: tuple[int, ...], words: Words) -> str:
    if len(days) > 3 and days[-1] - days[0] == len(days) - 1:
        return words("weekday_span", first=words.weekday(days[0]), last=words.weekday(days[-1]))
    return words.joined(list(map(words.weekday, days)))


def _nth(n: int, words: Words) -> str:
    if words.language is Language.CHINESE:
        return str(n)
    return f"{n}{'th' if 10 < n < 14 else {1: 'st', 2: 'nd', 3: 'rd'}.get(n % 10, 'th')}"


def _days_of_month(repeat: Repeat, words: Words) -> str:
    def counted(n: int, forward: str, last: str, backward: str) -> str:
        return words(forward if n > 0 else last if n == -1 else backward, nth=_nth(abs(n), words))

    if repeat.nth:
        day = words("workday") if repeat.workdays_of else _weekdays(repeat.weekdays, words)
        return words("nth_day", nth=counted(repeat.nth, "ordinal", "last", "from_the_end"), day=day)
    return words.joined([counted(day, "monthday", "last_day", "day_from_the_end") for day in repeat.monthdays])


def _lunar(repeat: Repeat, words: Words) -> str:
    month: object = abs(repeat.month or 1)
    days = list(map(str, repeat.monthdays))
    if words.language is Language.CHINESE:
        month = _LUNAR_MONTHS[abs(repeat.month or 1) - 1]
        whole_tens = {20: "二十", 30: "三十"}
        days = [whole_tens.get(day) or "初十廿"[(day - 1) // 10] + _DIGITS[day % 10] for day in repeat.monthdays]
    return words("every_lunar_year" if repeat.month else "every_lunar_month", month=month, days=words.joined(days))
