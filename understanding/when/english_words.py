"""The English words for times, and the patterns that the rules are built from."""

from understanding.text import any_of
from understanding.when.numbers import EN_DIGIT, EN_HOUR, EN_NUMBER, EN_ORDINAL, EN_TEN_AND_UP
from understanding.when.phrase import Part, When, on

WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
UNITS = {
    "seconds": ("s", "sec", "secs", "second", "seconds"),
    "minutes": ("m", "min", "mins", "minute", "minutes"),
    "hours": ("h", "hr", "hrs", "hour", "hours"),
    "days": ("d", "day", "days"),
    "weeks": ("w", "wk", "wks", "week", "weeks", "fortnight", "fortnights"),
    "months": ("mo", "mos", "mth", "mths", "month", "months"),
    "years": ("yr", "yrs", "year", "years"),
}
UNIT_OF = {word: unit for unit, words in UNITS.items() for word in words}
AMOUNTS = {
    "a": 1, "an": 1, "another": 1, "a couple": 2, "a couple of": 2, "couple": 2, "couple of": 2, "a few": 3,
    "few": 3, "several": 3, "half": 0.5, "half a": 0.5, "half an": 0.5, "a half": 0.5, "a quarter of an": 0.25,
    "quarter of an": 0.25, "a quarter": 0.25, "three quarters of an": 0.75, "three-quarters of an": 0.75,
    "quarter": 0.25, "another quarter": 0.25, "another half": 0.5, "another half an": 0.5,
}  # fmt: skip
PARTS = {
    "early morning": Part.DAWN, "early in the morning": Part.DAWN, "dawn": Part.DAWN, "sunrise": Part.DAWN,
    "breakfast": Part.BREAKFAST, "morning": Part.MORNING, "morn": Part.MORNING, "mid-morning": Part.MORNING,
    "late morning": Part.MORNING, "lunch": Part.NOON, "lunchtime": Part.NOON, "lunch time": Part.NOON,
    "afternoon": Part.AFTERNOON, "arvo": Part.AFTERNOON, "early afternoon": Part.AFTERNOON,
    "mid-afternoon": Part.AFTERNOON, "late afternoon": Part.CLOSE_OF_BUSINESS, "dusk": Part.DUSK,
    "sunset": Part.DUSK, "early evening": Part.DUSK, "dinnertime": Part.DUSK, "dinner time": Part.DUSK,
    "evening": Part.EVENING, "eve": Part.EVENING, "night": Part.NIGHT, "nite": Part.NIGHT,
    "late evening": Part.BEDTIME, "late night": Part.BEDTIME, "bedtime": Part.BEDTIME,
    "bed time": Part.BEDTIME, "teatime": Part.CLOSE_OF_BUSINESS, "tea time": Part.CLOSE_OF_BUSINESS,
    "suppertime": Part.EVENING, "supper time": Part.EVENING, "sundown": Part.DUSK, "nightfall": Part.DUSK,
    "daybreak": Part.DAWN, "first light": Part.DAWN, "breakfast time": Part.BREAKFAST, "forenoon": Part.MORNING,
    "mid morning": Part.MORNING, "midmorning": Part.MORNING, "mid afternoon": Part.AFTERNOON,
    "nighttime": Part.NIGHT, "night time": Part.NIGHT,
}  # fmt: skip
# Where in a week, a month or a year: "early next week", "late Feb".
STRETCHES = {"early": 0, "start": 0, "beginning": 0, "mid": 1, "middle": 1, "late": 2, "later": 2, "end": 3}
STRETCH_WEEKDAYS, STRETCH_MONTHDAYS = (0, 2, 3, 4), (1, 15, 21, -1)
# Times that hang on a routine. Kept chooses the hour.
ROUTINES = {
    r"before (?:school|work|breakfast)": (7, 30), r"(?:after|post)[ -]breakfast": (8, 30), r"smoko|elevenses": (10, 30),
    r"(?:before|pre)[ -]lunch(?: ?time)?": (11, 30), r"(?:after|post)[ -]lunch(?: ?time)?": (13, 30),
    r"after school": (16, 0), r"before (?:dinner|supper|tea|dark)": (17, 30), r"after work": (18, 0),
    r"(?:at|with) (?:dinner|supper)(?! ?time)": (18, 30), r"after (?:dinner|supper|tea|dark)": (20, 0),
}  # fmt: skip
DOSES_A_DAY = {"od": 1, "qd": 1, "bd": 2, "bid": 2, "tds": 3, "tid": 3, "qds": 4, "qid": 4}
AHEAD = {"this": 0, "current": 0, "next": 1, "following": 1, "coming": 1, "last": -1, "previous": -1, "past": -1}
FESTIVALS = {
    r"(?:chinese|lunar) new year'?s? eve": When(festival="lunar_new_years_eve"),
    r"(?:chinese|lunar) new year(?:'?s day)?|spring festival": When(festival="lunar_new_year"),
    r"new year'?s? eve|nye": on(12, 31),
    r"new year'?s(?: day)?|new year day|(?<=\b(?:before|after|by|at|until) )new year|yuandan": on(1, 1),
    r"(?:christmas|xmas) eve": on(12, 24),
    r"(?:christmas|xmas)(?: day)?": on(12, 25),
    r"boxing day": on(12, 26),
    r"(?:st\.? |saint )?valentine(?:'?s(?: day)?| day)": on(2, 14),
    r"australia day": on(1, 26),
    r"anzac day": on(4, 25),
    r"groundhog day": on(2, 2),
    r"(?:international )?women'?s day": on(3, 8),
    r"(?:st\.?|saint) (?:patrick|paddy)(?:'?s)?(?: day)?": on(3, 17),
    r"(?:the )?ides of march": on(3, 15),
    r"april fool'?s?'?(?: day)?": on(4, 1),
    r"earth day": on(4, 22),
    r"may day|(?:international )?workers'? day": on(5, 1),
    r"cinco de mayo": on(5, 5),
    r"juneteenth": on(6, 19),
    r"canada day": on(7, 1),
    r"independence day": on(7, 4),
    r"bastille day": on(7, 14),
    r"hallowe'?en(?: day)?": on(10, 31),
    r"all saints'? day": on(11, 1),
    r"bonfire night|guy fawkes (?:day|night)": on(11, 5),
    r"veterans?'? day|remembrance day|singles'? day": on(11, 11),
    r"easter monday": When(festival="easter_monday"),
    r"easter(?: sunday| day)?": When(festival="easter"),
    r"good friday": When(festival="good_friday"),
    r"maundy thursday": When(festival="maundy_thursday"),
    r"palm sunday": When(festival="palm_sunday"),
    r"ash wednesday": When(festival="ash_wednesday"),
    r"shrove tuesday|pancake day|mardi gras": When(festival="shrove_tuesday"),
    r"pentecost|whit sunday": When(festival="pentecost"),
    r"(?:mlk|martin luther king'?s?)(?: jr\.?)? day": When(festival="mlk"),
    r"president'?s?'? day": When(festival="presidents"),
    r"mother'?s'? day": When(festival="mothers"),
    r"father'?s'? day": When(festival="fathers"),
    r"memorial day": When(festival="memorial"),
    r"labou?r day": When(festival="labor"),
    r"columbus day": When(festival="columbus"),
    r"thanks ?giving(?: day)?": When(festival="thanksgiving"),
    r"black friday": When(festival="black_friday"),
    r"cyber monday": When(festival="cyber_monday"),
    r"lantern festival": When(festival="lantern"),
    r"dragon boat festival": When(festival="dragon_boat"),
    r"mid[- ]autumn(?: festival| day)?|moon festival": When(festival="mid_autumn"),
    r"qing ?ming(?: festival)?|tomb[- ]sweeping day": When(festival="清明"),
}

FULL_WEEKDAY = r"(?:monday|tuesday|wednesday|wensday|thursday|friday|saturday|sunday)"
WEEKDAY = rf"(?:{FULL_WEEKDAY}|mon|tues?|weds?|thu|thurs?|fri|sat|sun)"
MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:r?uary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
AND = r"(?:, and |, ?| and | ?[&/+] ?)"
YEAR = r"(?P<year>(?:19|2[01])\d\d)"
NOT_A_CLOCK = r"(?! ?(?:[:.]\d|[ap]\.?m\b|o'?clock))"
DAY = rf"(?P<day>{EN_ORDINAL}|(?:\d{{1,2}}|{EN_NUMBER}){NOT_A_CLOCK})"
UNIT = any_of(UNIT_OF)
LONG_UNIT = r"(?:second|sec|minute|min|hour|hr|day|week|fortnight|month|year)"
HALF = r" and (?:an? )?half"
AMOUNT = rf"(?:\d/\d|\d{{1,4}}(?:\.\d{{1,2}})?|(?:{EN_NUMBER}|{any_of(AMOUNTS)})(?=[ -]))"
# "5-10 minutes" and "a day or two" are met at the first.
ONE_SPAN = (
    rf"(?P<amount>{AMOUNT})(?:-\d\d?| or (?:\d\d?|{EN_DIGIT}))?(?P<half>{HALF})?"
    rf"(?: more)?[ -]?(?P<unit>{UNIT})(?![a-z])(?P<half>{HALF})?(?: or two\b)?"
)
ODD_MINUTES = (
    r"(?:(?<=\dh)(?P<minutes>[0-5]\d)"
    r"|(?<=(?:hour|hr)s?) (?:and )?(?P<minutes>[1-5][05]|ten|fifteen|twenty|thirty|forty|a quarter)"
    r"(?=$|[,!]| to [a-z]))"
)
SPAN = rf"(?P<span>{ONE_SPAN}(?:(?:,? and |,? )?{ONE_SPAN}){{0,2}}{ODD_MINUTES}?)"
ROUGHLY = r"(?:(?:about|around|like|roughly|exactly|approx\.?|just|maybe) )?"
PART = rf"(?P<part>{any_of(PARTS)})"
TOMORROW = r"(?:tomorrow|tomm?orr?ow|tmrw?|tmw|tmoro|tomoz?|tomoro|2moro|2morrow)"
EVERY = r"(?:every|each)"
NTH = r"(?P<nth>first|1st|second|2nd|third|3rd|fourth|4th|fifth|5th|last|final)"
TIMES = rf"(?P<times>once|twice|thrice|(?:\d|{EN_DIGIT})(?: times| ?x))"

HOUR = rf"(?P<hour>\d{{1,2}}|{EN_HOUR})"
SPOKEN_MINUTE = rf"(?P<minute>{EN_TEN_AND_UP}|oh? {EN_DIGIT}|five(?! [a-z]+s\b))"
DIGITS = r"(?P<hour>\d{1,2}):(?P<minute>\d\d)(?::\d\d)?"
LOOSE = (
    r"(?:(?P<hour>\d{1,2})(?:(?:[:.h]?| h )(?P<minute>[0-5]\d)(?::\d\d)?)?"
    rf"|(?P<hour>{EN_NUMBER})(?:[ -]{SPOKEN_MINUTE})?)"
)
SPACED = r"(?P<hour>[01]?\d|2[0-3]) (?P<minute>[0-5]\d)"
MERIDIEM = r"(?: ?(?:in the )?(?P<meridiem>[ap])(?:\. ?| )?m\b\.?|(?<=\d)(?P<meridiem>[ap]))"
DAY_PART = rf"(?: (?:in the|at) {PART})"
OCLOCK = r"(?: ?o'? ?clock)"
# After "at 3", a word that makes it a quantity or an address.
NOT_A_QUANTITY = (
    rf"(?![%°/]|[.,]\d| ?(?:{UNIT}|percent|degrees?|dollars?|bucks|euros?|pounds?|miles?|km|kg|mg|ml|people|times"
    r"|points?|of|different|each)\b| \w+ (?:st|street|rd|road|ave|avenue|lane|blvd|drive)\b)"
)
# A number with no "at" is a clock only where no thing is being counted.
NOTHING_COUNTED = (
    rf"(?= ?(?:$|[,.!?;](?!\d)|[^ -~]|-|(?:to|and|on|in|at|this|next|every|each|today|tonight|{TOMORROW}|{WEEKDAY}"
    r"|remind|ping|call|u[hm]|sharp|please|pls|for|with|i|we|daily|instead|then|not|till?|until|starting|except)\b))"
)

LABEL = (
    r"(?:gate|room|number|no\.|platform|bus|line|table|floor|level|chapter|page|unit|flight|size|terminal|route"
    r"|next|last|week|day|every)"
)
STRETCH = rf"(?:the )?(?P<stretch>{any_of(STRETCHES)})(?: of| in)?[ -]"
ORDINAL_DAYS = (
    rf"(?P<day>{EN_ORDINAL})(?:{AND}(?:the )?(?P<day>{EN_ORDINAL})){{0,3}}"
    rf"(?! (?:{FULL_WEEKDAY}s|{WEEKDAY} (?:of|each|every))\b)"
)
NOT_A_RANK = r"(?! (?:floor|one|time|draft|shelf|drawer|row|page|street|st|avenue|ave|item|reminder|try|grade)\b)"
MEASURE = r" ?(?:[片粒颗袋包勺匙杯支瓶滴贴丸碗份]|(?:tab(?:let)?|pill|cap(?:sule)?|tsp|tbsp|cup|mg|ml)s?\b)"
NOT_A_DOSE = rf"(?!{MEASURE}| dose)"
A_DAY_FOLLOWS = rf"(?= (?:today|{TOMORROW}|{WEEKDAY}|next|this|{MONTH}|the \d|\d|christmas|easter))"
BEFORE = (
    r"(?:before(?:hand)?(?: (?:it|that|then)(?: starts)?\b)?|early|earlier|ahead(?: of time)?|in advance|prior"
    r"|(?<=(?:day|week|month)s? )out(?= ?$|[,.]))"
)
OF_A_MONTH = rf"(?= (?:of|in) (?:{MONTH}\b|(?:the|this|next|every|each) month))"
WORKDAY = r"(?:work|working|business) ?day"
OCCASIONS = r"(?:times?|doses?|sessions?|lessons?|class(?:es)?|payments?|visits?|goes|rounds?|reminders?)"
