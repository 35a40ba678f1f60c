"""What the reader's classes stand for, where that is not simply a character. Training shares these."""

# A script that the reader can tell but not read has one class, which stands for a private-use character.
SCRIPTS = {
    chr(0xE000 + index): name
    for index, name in enumerate(
        ("CJK", "Arabic", "Hebrew", "Thai", "Devanagari", "Tamil", "Telugu", "other")
    )
}
# A Chinese or Japanese character, or a sign, that is not on the reader's long list.
CJK = "\ue000"
UPSIDE_DOWN = "\ue010"

# Letters that are drawn alike share a class. These give each one's class, which is Latin where there is one.
CYRILLIC_SHAPES = dict(
    zip("АВЕКМНОРСТХІЈЅҮӘаеорсухіјѕһәЁёЇїЀѐ", "ABEKMHOPCTXIJSYƏaeopcyxijshəËëÏïÈè", strict=True)
)
GREEK_SHAPES = dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΥΧοόΪΫΓΠΦ", "ABEZHIKMNOPTYXoóÏŸГПФ", strict=True))
