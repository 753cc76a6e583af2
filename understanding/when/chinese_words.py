"""The Chinese words for times, and the patterns that the rules are built from."""

from understanding.text import any_of
from understanding.when.numbers import ZH_DIGIT, ZH_NUMBER, ZH_UNDER_100
from understanding.when.phrase import Part, When, on

DAYS = {
    "大前天": -3, "前天": -2, "前日": -2, "昨天": -1, "昨日": -1, "昨儿": -1, "寻日": -1, "琴日": -1, "今天": 0,
    "今日": 0, "今儿": 0, "今儿个": 0, "本日": 0, "明天": 1, "明日": 1, "明儿": 1, "明儿个": 1, "听日": 1,
    "后天": 2, "后日": 2, "大后天": 3, "大后日": 3, "大大后天": 4, "后儿": 2, "后儿个": 2, "大后儿": 3,
    "昨儿个": -1, "夜儿个": -1, "前儿个": -2, "明个": 1, "今个": 0, "明个儿": 1, "今个儿": 0,
}  # fmt: skip
SHORT_DAYS = {"昨": -1, "今": 0, "明": 1, "听": 1, "后": 2}
SHORT_PARTS = {"早": Part.MORNING, "朝": Part.MORNING, "晨": Part.MORNING, "晚": Part.NIGHT, "夜": Part.NIGHT}
PARTS = {
    "凌晨": Part.SMALL_HOURS, "清晨": Part.DAWN, "清早": Part.DAWN, "一大早": Part.DAWN, "大清早": Part.DAWN,
    "一早": Part.BREAKFAST, "早上": Part.MORNING, "早晨": Part.MORNING, "上午": Part.MORNING,
    "朝早": Part.MORNING, "上昼": Part.MORNING, "中午": Part.NOON, "正午": Part.NOON, "晌午": Part.NOON,
    "午间": Part.NOON, "下午": Part.AFTERNOON, "午后": Part.AFTERNOON, "下昼": Part.AFTERNOON,
    "晏昼": Part.AFTERNOON, "下班前": Part.CLOSE_OF_BUSINESS, "下班之前": Part.CLOSE_OF_BUSINESS,
    "傍晚": Part.DUSK, "黄昏": Part.DUSK, "晚上": Part.NIGHT, "晚间": Part.NIGHT, "夜晚": Part.NIGHT,
    "夜里": Part.BEDTIME, "夜间": Part.BEDTIME, "深夜": Part.BEDTIME, "睡前": Part.BEDTIME,
    "睡觉前": Part.BEDTIME, "半夜": Part.MIDNIGHT, "午夜": Part.MIDNIGHT, "头晌": Part.MORNING,
    "前晌": Part.MORNING, "上晌": Part.MORNING, "早间": Part.MORNING, "上半天": Part.MORNING,
    "下晌": Part.AFTERNOON, "后晌": Part.AFTERNOON, "过晌": Part.AFTERNOON, "下半天": Part.AFTERNOON,
    "天黑前": Part.CLOSE_OF_BUSINESS, "擦黑": Part.DUSK, "傍黑": Part.DUSK, "天擦黑": Part.DUSK,
    "挨晚": Part.DUSK, "晚黑": Part.NIGHT, "黑间": Part.NIGHT, "夜头": Part.NIGHT, "后半夜": Part.MIDNIGHT,
    "临睡前": Part.BEDTIME,
}  # fmt: skip
# Ordinary words too, unless they are known to be a time.
LOOSE_PARTS = {
    "天?黑了|天黑": Part.DUSK, "天亮|早起|大早上?": Part.DAWN, "早$": Part.MORNING, "[晚夜]$": Part.NIGHT,
    "下班": Part.DUSK,
}  # fmt: skip
# Times that hang on a routine. Kept chooses the hour.
ROUTINES = {
    "早[饭餐][之以]?前": (7, 30), "早[饭餐][之以]?后": (8, 30), "[午中][饭餐][之以]?前": (11, 30),
    "[午中][饭餐][之以]?后|午休后": (13, 30), "放学后?": (16, 0), "晚[饭餐][之以]?前": (17, 30),
    "晚[饭餐][之以]?后": (19, 30),
}  # fmt: skip
UNIT_OF = {
    "秒": "seconds", "秒钟": "seconds", "分": "minutes", "分钟": "minutes", "刻钟": "quarters", "小时": "hours",
    "钟头": "hours", "钟": "hours", "天": "days", "日": "days", "周": "weeks", "星期": "weeks", "礼拜": "weeks",
    "月": "months", "年": "years", "点": "hours", "点儿": "hours",
}  # fmt: skip
YEARS = {"前年": -2, "去年": -1, "今年": 0, "明年": 1, "来年": 1, "后年": 2}
LUNAR_MONTHS = {"正": 1, "冬": 11, "腊": 12}
MONTH_EDGES = {"初": 1, "头": 1, "上旬": 1, "中": 15, "中旬": 15, "下旬": 21, "底": -1, "末": -1, "尾": -1}
FESTIVALS = {
    "元旦节?|阳历新年": on(1, 1),
    "(?:西洋)?情人节": on(2, 14),
    "女生节": on(3, 7),
    "(?:国际)?(?:三八)?(?:劳动)?妇女节|三八节|女神节": on(3, 8),
    "植树节": on(3, 12),
    "白色情人节": on(3, 14),
    "(?:国际|世界)?消费者(?:权益)?日": on(3, 15),
    "愚人节": on(4, 1),
    "(?:世界)?地球日": on(4, 22),
    "(?:五一)?(?:国际)?劳动节|五一(?![点时十百千万])节?": on(5, 1),
    "(?:五四|中国)?青年节": on(5, 4),
    "(?:国际)?护士节": on(5, 12),
    "(?:六一)?(?:国际)?儿童节|(?<![周期拜十])六一(?![点时十百千万起])": on(6, 1),
    "建党节|香港回归纪念日": on(7, 1),
    "(?:八一)?建军节": on(8, 1),
    "教师节": on(9, 10),
    "国庆节?|十一(?=假期|长假|放假|黄金周)": on(10, 1),
    "万圣节(?:前夜)?|万圣夜": on(10, 31),
    "双十一|双11|光棍节": on(11, 11),
    "双十二|双12": on(12, 12),
    "澳门回归纪念日": on(12, 20),
    "平安夜|圣诞夜": on(12, 24),
    "圣诞(?!树|老人|礼物|卡)节?|耶诞节": on(12, 25),
    "跨年夜": on(12, 31),
    "除夕夜?|大?年三十|大年夜": When(festival="lunar_new_years_eve"),
    "春节|新春|农历新年|过年": When(festival="lunar_new_year"),
    "元宵节|上元节": When(festival="lantern"),
    "端午节?": When(festival="dragon_boat"),
    "七夕节?": When(festival="qixi"),
    "中元节": When(festival="ghost"),
    "中秋节?": When(festival="mid_autumn"),
    "重阳节?": When(festival="double_ninth"),
    "腊八(?!粥|蒜)节?": When(festival="laba"),
    "小年(?!轻)夜?": When(festival="little_new_year"),
    "复活节": When(festival="easter"),
    "母亲节": When(festival="mothers"),
    "父亲节": When(festival="fathers"),
    "感恩节": When(festival="thanksgiving"),
    "黑色星期五|黑五": When(festival="black_friday"),
}
# These solar terms are also weather, or names.
EVERYDAY_TERMS = ("雨水", "小雪", "大雪", "小满", "白露")

N = ZH_UNDER_100
WEEK = "(?:周|星期|礼拜)"
AND = "(?:[、,和跟及与]|还有|以及)"
NOT_COUNTING = "(?![点时次个天周分号]|十[点分]|下(?!午|班|晌)|起|定|直|(?<=一)(?:大?早|共|整))"
FIRST_WEEKDAY = "(?P<day>[一二三四五六日天七]|[1-7](?![点时:]))(?!次)"
WEEKDAYS = (
    rf"{WEEK}{FIRST_WEEKDAY}(?:{AND}?{WEEK}(?P<day>[一二三四五六日天])|{AND}?(?P<day>[一二三四五六日]){NOT_COUNTING})"
    "{0,6}"
)
WHICH = "(?P<which>下{1,3}|上{1,2}|这|本|今|呢)一?个?"
PART = rf"(?P<part>{any_of(PARTS)})"
YEAR = r"(?P<year>(?<!\d)(?:19|2[01])\d\d|[二两][零0][零一二三四五六七八九]{2}|(?<!\d)[23]\d(?=年\d\d?月)) ?年"
MONTH = r"(?P<month>(?<!\d)\d{1,2}|十[一二三]?|[一二三四五六七八九元]) ?月份?"
NOT_A_LABEL = (
    "(?!线|楼|电池|门|房|床|桌|馆|院|车|口|位|店|厅|窗|柜|键|选手|航站|站台|会议室|教室|元|游|本|料|出口|坑|机)"
)
ONE_SPAN = (
    rf"(?P<amount>{ZH_NUMBER}|半|几|个把)(?:(?<=[一两三四五六七])[两三四五六七八])?[来几]? ?"
    r"(?P<measure>个)?(?P<half>半)?多?个?"
    r"(?P<unit>秒钟?|分钟?|刻钟|小时|钟头|(?<=[个半])钟|(?<=个半?)点儿?|天|日(?=[后内之以])|周|星期|礼拜"
    r"|(?<=[个半多俩仨把])月|年)(?P<half>半)?"
)
SPAN = rf"(?P<span>{ONE_SPAN}(?:[零又]?{ONE_SPAN}){{0,2}})"
HOUR = rf"(?P<hour>{N}) ?"
MINUTE = (
    rf"(?:(?P<half>半)|(?P<quarters>[一三13])刻|[搭踏](?P<fives>{N})|(?P<fives>{N})个字|差(?P<to>{N}|一刻)分?"
    rf"|[过零]?(?P<minute>{N}) ?分(?:{N}秒)?|(?P<minute>\d\d(?!\d)|[二三四五]?十{ZH_DIGIT}?|零{ZH_DIGIT})(?![个块元号])"
    rf"|(?P<fives>{ZH_DIGIT})$|整|正)"
)
# 三点建议 is three points, 三点五公斤 a decimal, and 早一点 "a bit earlier".
NOT_POINTS = (
    r"(?!(?<=一点)[点滴]|[儿心赞评击]|建议|意见|要求|原因|想法|看法|感想|体会|内容|注意|理由|问题|好处|不同|区别|水(?!果)"
    r"|[\d零一二三四五六七八九]{1,2}(?:[公千毫厘]?[斤克米升里]|[倍万亿元块度折寸%]))"
)
OCLOCK = (
    rf"(?:(?:点钟?|时(?![候间期代尚]))(?: ?{MINUTE}|{NOT_POINTS})多?钟?|:(?P<minute>\d\d)(?::\d\d)?(?![\d ]?[ap]m?\b))"
)
NOT_BEFORE_AN_HOUR = "(?<![第这那有差好快慢多少大小高低轻重几十\\d.])"

VERB = "[吃喝服用滴涂抹擦浇喂打测量换做练查洗跑]"
REMIND = "(?:提醒|通知|告诉|叫|喊|催|说|提一?[提下]|招呼)"
OCCASIONS = "[次遍回节针期顿场]"
