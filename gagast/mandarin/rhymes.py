"""The thirteen rhyme classes (十三辙). A class's number is its place in the list."""

RHYME_CLASSES = (
    ("fahua", "发花", "a ia ua"),
    ("suobo", "梭波", "o e uo"),
    ("miexie", "乜斜", "ie ve"),
    ("gusu", "姑苏", "u"),
    ("yiqi", "一七", "i v er"),
    ("huailai", "怀来", "ai uai"),
    ("huidui", "灰堆", "ei uei"),
    ("yaotiao", "遥条", "ao iao"),
    ("youqiu", "由求", "ou iou"),
    ("yanqian", "言前", "an ian uan van"),
    ("renchen", "人辰", "en in uen vn"),
    ("jiangyang", "江阳", "ang iang uang"),
    ("zhongdong", "中东", "eng ing ueng ong iong"),
)
NO_RHYME = len(RHYME_CLASSES)
_BY_NAME = {
    name: number
    for number, (pinyin, han, finals) in enumerate(RHYME_CLASSES)
    for name in (pinyin, han, *finals.split())
}


def rhyme_class_named(name: str) -> int | None:
    """By its name in pinyin or characters, or by any of its finals."""
    return _BY_NAME.get(name.lower().replace("ü", "v").removesuffix("辙"))
