"""A small picture for a memory, from its words. A memory with none shows its type's."""

from understanding.text import pattern

_PICTURES = {
    "💊": r"药|胰岛素|维生素|头孢|cillin\b"
    r"|\b(?:pills?|meds|medicine|medication|(?<!washer )tablets?|insulin|vitamins?|antibiotics?|drops)\b",
    "📞": r"电话|\b(?:call|phone|ring)\b",
    "🩺": r"医院|医生|牙医|体检|复查|\b(?:dentist|doctor|hospital|clinic)\b",
    "🎂": r"生日|\bbirthday\b",
    "✈️": r"航班|飞机|机票|\bflight\b",
    "🛂": r"护照|签证|\b(?:passport|visa)\b",
    "🔑": r"钥匙|密码|\b(?:keys?|password|code|pin)\b",
    "💳": r"房租|[电水话网]费|还贷|还款|交税|信用卡|账单|\b(?:pay|rent|bills?|tax(?:es)?|invoice)\b",
    "📦": r"快递|包裹|\b(?:parcel|package)\b",
    "🛒": r"买|\b(?:buy|groceries)\b",
    "✉️": r"邮件|\be-?mail\b",
    "🗓": r"开会|会议|周会|例会|\b(?:meeting|standup|appointment)\b",
    "📝": r"报告|周报|纪要|预算|合同|\b(?:report|budget|contract|notes)\b",
    "🪴": r"浇花|浇水|\bplants?\b",
    "💧": r"喝水|\bdrink (?:some )?water\b",
    "🐾": r"遛狗|喂猫|喂狗|\b(?:dog|cat|vet)\b",
    "🏃": r"跑步|健身|运动|拉伸|\b(?:gym|workout|stretch|jog|yoga)\b",
    "🚗": r"停车|车位|加油|\b(?:car|parked|parking)\b",
}
_PATTERNS = {picture: pattern(source) for picture, source in _PICTURES.items()}


def emoji_for(folded: str) -> str:
    return next((picture for picture, words in _PATTERNS.items() if words.search(folded)), "")
