"""Common English and Norwegian headers, and what columns of each kind hold."""

import re

# Our name: its headers as `header_key` gives them, the likeliest first, and what most of its values must be.
HEADERS = {
    name: (headers.split(), values)
    for name, headers, values in [
        ("pupil_id", "pupilid id studentid elevid idstud cntstuid personid candidateid kandidatid kandidatnr "
            "kandidatnummer elevnr elevnummer studentnumber studentno pupilnumber pupilno upn løpenr", r".*\d.*"),
        ("year", "year år aar skoleår skoleaar schoolyear testyear academicyear prøveår årstall", r"(19|2[01])\d\d.*"),
        ("subject", "subject fag prøve", r".*"),
        ("grade", "grade trinn årstrinn klassetrinn gradelevel yeargroup yearlevel idgrade year", r"\D*\d\d?\D*"),
        ("occasion", "occasion", r"(pre|post)[- _]?(test)?"),
        ("gender", "gender kjønn kjonn kjoenn sex itsex", r".*"),
        ("form", "form booklet bookletid bookid idbook testform hefte prøvesett oppgavesett", r".*"),
        ("exempt", "exempt exempted fritak fritatt", r".*"),
        ("item", "item question itemid questionid itemname oppgave oppgaveid oppgavenr oppgavekode spørsmål", r".*"),
        ("score", "score value itemscore points poeng skår skåre marks mark correct response answer svar", r".*"),
        ("max_score", "maxscore itemmax maxpoints maxmarks makspoeng maxpoeng maks max", r"[\d.,]+"),
        ("weight", "weight wfstuwt totwgt studentweight finalweight samplingweight elevvekt vekt wgt wt", r"[\d.,]+"),
    ]
}  # fmt: skip
TELLING_VALUES = {
    "year": r"(19|20)\d\d([-/]\d\d(\d\d)?)?",
    "occasion": HEADERS["occasion"][1],
    "gender": r"girls?|boys?|(fe)?male|jenter?|gutt(er)?|kvinne|mann",
}
SUBJECTS = "english|engelsk|reading|lesing|maths?|mathematics|matematikk|numeracy|regning|science|naturfag|norsk"
BACKGROUND = (
    r"\b(school|skole|municipality|kommune|county|fylke|region|district|bydel|country|land|immigra|innvandr|minorit"
    r"|language|språk|morsmål|målform|sector|sektor|eierform|urban|sentralitet|parent.* educ|foreldre.*utd)"
    r"|\b(ses|sen|eal|fsm)\b"
)
PERSONAL = (
    r"(?<!school )(?<!county )(?<!municipality )name|(?<!skole)(?<!kommune)(?<!fylkes)navn"
    r"|\be? ?mail|\be ?post|phone|telefon|mobil|ad+ress|post ?(code|nr|nummer)|zip|birth|born|fødsel|født"
    r"|teacher|lærer|comment|kommentar|merknad|initial|guardian|foresatt|feide|personn|\b(dob|fnr|ssn|notes?)\b"
)
TOTAL = r"\b(sum|tot)|(sum|total|totalt)\b|percent|prosent|%|^(raw |scale )?(score|poeng|points|marks)$|skalapoeng|nivå"
MAXIMUM = r"\b(max|maks)"
NUMBERED = r"\b(id|age|alder|class|klasse)\b|nr\b"
TIME = r"\b(date|time|duration|seconds|started|finished|tid)|(dato|tid)\b"
DATE_OR_ADDRESS = r".*(@|\d[-./]\d\d?[-./]\d|\d:\d\d).*"


def says(header: str, pattern: str) -> bool:
    """Whether the header's words match, however they are joined."""
    return bool(re.search(pattern, re.sub(r"[\d_.-]+|(?<=[a-zæøå])(?=[A-ZÆØÅ])", " ", header).lower()))
