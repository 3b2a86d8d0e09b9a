import pytest
from hypothesis import given
from hypothesis import strategies as st

from wita_builder.wikipedia.lead import Lead, read_lead
from wita_builder.wikipedia.marks import ANY_MARK
from wita_builder.wikipedia.pages import Page
from wita_builder.wikipedia.site import Site


def first(wikitext, title="Orra", language="en", **fields):
    """The sentence, or the reason why there is none."""
    lead = read_lead(Page(title, wikitext, **fields), Site(language))
    return lead if isinstance(lead, str) else lead.text


@pytest.mark.parametrize(
    ("wikitext", "sentence"),
    [
        (
            "'''Lake Orra''' is a {{convert|12|km|mi}} long lake in [[Norway]].",
            "Lake Orra is a 12 kilometres long lake in Norway.",
        ),
        (
            "{{nihongo|'''Aoi Mori'''|青い森|Aoi Mori}} is a [[manga]] series.",
            "Aoi Mori (青い森, Aoi Mori) is a manga series.",
        ),
        ("[[File:Orra.jpg|thumb|200px|The [[lake]] in May.]]\n'''Lake Orra''' is a lake.", "Lake Orra is a lake."),
        ("{{Infobox film\n|name=''Dusk'\n}}\n'''''Dusk''''' is a 1999 film.", "Dusk is a 1999 film."),
        ("'''Zanth''' ({{IPAc-en|z|{|n|T}}) is a village in [[Kent]].", "Zanth is a village in Kent."),
        ("'''Tolby''' is a town.<ref>Atlas, p. 4.</ref> It has a port.", "Tolby is a town."),
        ("'''Orl''' ({{circa|1700}}{{snd}}4 May 1761) was a painter.", "Orl (c. 1700 – 4 May 1761) was a painter."),
    ],
)
def test_what_other_readers_get_wrong(wikitext, sentence):
    assert first(wikitext) == sentence


@pytest.mark.parametrize(
    ("wikitext", "shown"),
    [
        ("{{cvt|12|km|mi}}", "12 km"),
        ("{{convert|12|km|mi|adj=on}}", "12-kilometre"),
        ("{{convert|5|to|9|km}}", "5 to 9 kilometres"),
        ("{{convert|1|mi|km}}", "1 mile"),
        ("{{convert|3/4|mi|km}}", "3/4 mile"),
        ("{{convert|1+1/2|mi|km}}", "1 1/2 miles"),
        ("a peak {{coord|1|N|2|E|display=title}} ({{coord|1|N|2|E}})", "a peak"),
        ("{{convert|6|ft|2|in|m}}", "6 feet 2 inches"),
        ("{{convert|2400|m|ft|sp=us}}", "2,400 meters"),
        ("{{lang|fr|Lac Bleu}}", "Lac Bleu"),
        ("{{transl|ar|ALA|Nahr}}", "Nahr"),
        ("{{transliteration|ar|Nahr}}", "Nahr"),
        ("{{lang-fr|Lac}}", "French: Lac"),
        ("{{langx|fr|Lac}}", "French: Lac"),
        ("{{birth date|1947|4|1|df=y}}", "1 April 1947"),
        ("{{Birth date and age|1947|04|01}}", "April 1, 1947"),
        ("{{death date and age|df=yes|2001|5|2|1947|4|1}}", "2 May 2001"),
        ("{{start date|1999}}", "1999"),
        ("{{OldStyleDate|9 June|1672|30 May}}", "9 June [O.S. 30 May] 1672"),
        ("{{floruit|1200}}", "fl. 1200"),
        ("{{as of|2020}}", "As of 2020"),
        ("{{as of|2020|lc=y}}", "as of 2020"),
        ("{{nowrap|{{small|a [[b|c]]}}}}", "a c"),
        ("{{nowrap|1=E = mc}}", "E = mc"),
        ("{{abbr|UN|United Nations}}", "UN"),
        ("{{ill|Orra See|de}}", "Orra See"),
        ("1{{ndash}}2{{nbsp}}m", "1–2 m"),
        ("''Dusk''{{'s}}", "Dusk's"),
        ("''Dusk'''s", "Dusk's"),
        ("{{formatnum:12400}}", "12,400"),
        ("it{{efn|A [[note]].}}{{sfn|Orl|1990}}{{rp|4}}{{citation needed|date=May}}{{refn|x}}", "it"),
        ('it<ref name="a/b" /><REF group=n>{{cite|x}}</ref><!-- {{ -->', "it"),
        ("5&nbsp;km<sup>2</sup> &amp; more", "5 km² & more"),
        ("[https://wiki.example/a the site]", "the site"),
        ("[[river]]s", "rivers"),
    ],
)
def test_a_sentence_shows_what_a_reader_sees(wikitext, shown):
    assert first(f"'''Orra''' has {wikitext} here. It is cold.") == f"Orra has {shown} here."


@pytest.mark.parametrize(
    ("aside", "left"),
    [
        ("({{IPAc-en|x}}; {{respell|OR|ra}})", ""),
        ("({{IPA-fr|x}}; born 4 May 1961)", " (born 4 May 1961)"),
        ("({{lang-de|Orra}}, pronounced {{IPA|x}} {{audio|a.ogg|listen}})", " (German: Orra)"),
        ("({{script of its own|x}}; 1700–1761)", " (1700–1761)"),
    ],
)
def test_brackets_are_tidied(aside, left):
    assert first(f"'''Orra''' {aside} is a poet.") == f"Orra{left} is a poet."


@pytest.mark.parametrize(
    "before",
    [
        "{{Short description|A lake}}{{About|the lake|the town|Orra (town)}}\n",
        "{{Unheard-of banner}}\n\n",
        "{{coord|1|N|2|E|display=inline,title}}\n",
        "<!-- A note.\n== Not a heading ==\n-->\n",
        '{| class="wikitable"\n|-\n| A cell. \n{|\n| Inner.\n|}\n|}\n',
        ":''For the town, see [[Orra (disambiguation)]].''\n",
        "[[Image:a.png|A [[b]] and [http://wiki.example c]]]__NOTOC__\n",
    ],
)
def test_what_precedes_the_prose_is_passed_over(before):
    assert first(f"{before}'''Orra''' is a lake.\n\n== History ==\nOld.") == "Orra is a lake."


@pytest.mark.parametrize(
    "sentence",
    [
        "J. R. Orra Jr. was a U.S. senator from St. Louis.",
        "Orra (b. 1950. Kent) is a poet.",
        "Orra Inc. is No. 1 among firms, e.g. Tolby Ltd.",
        "Orra is 3.5 km from Washington, D.C.",
        'Orra sang "Dusk."',
        "Orra is a hall by Louis I. Orl and the firm I. M. Tolby.",
        "Orra is a hall by Louis V. Orl built in 1900.",
        "Orra is a novel by the writer J. Orl published in 1900.",
        "Orra is a city in Edgar R. Tolbys novels.",
        "Orra is a statue of John Q. Tolbys erected in 1900.",
        "Orra is a statue of John Q. Tolbys in Kent.",
        "Orra is a film of the Philip K. Tolbys novel.",
        "Orra is a song by the group R. Tolby.",
        "Orra is a ship that the U.S. Navy has sold.",
        "Orra was U.S. Under Secretary and a U.S. All-Star.",
        "John I. Orra was a U.S. Army officer.",
    ],
)
def test_a_sentence_ends_at_its_own_full_stop(sentence):
    assert first(f"{sentence} It is small.") == sentence


@pytest.mark.parametrize(
    ("end", "following"),
    [
        ("Charles I.", "It burned down."),
        ("Charles I.", "Fire took it."),
        ("Louis X.", "Royal guests stayed there."),
        ("[[Malcolm Z]].", "Tolby, his heir, sold it."),
        ("making vitamin C.", "Oranges grow there."),
        ("trains that end at Platform B.", "Trains run hourly."),
        ("a club in Serie A.", "Tolby, its coach, left."),
        ("flights from Terminal C.", "20 airlines use it."),
        ("treating hepatitis B.", "Doctors in Tolby run it."),
        ("boats at Wharf B.", "Ferries leave hourly."),
        ("shops in Lot C.", "Construction started in 1900."),
        ("making chlorophyll b.", "The rest burned."),
        ("a depth of 64 m.", "Tolby, its heir, is deeper."),
        ("a site at 20° E.", "Tolby, its heir, is not."),
        ("the U.S.", "Orra Hall is open."),
        ("Tolby Inc.", "According to some, it burned."),
    ],
)
def test_a_sentence_may_end_in_a_letter(end, following):
    shown = end.replace("[[", "").replace("]]", "")
    assert first(f"'''Orra''' was built for {end} {following}") == f"Orra was built for {shown}"


def test_a_name_or_an_ordinal_does_not_end_a_sentence():
    assert first("'''Go! Orra''' is a film by [[Yes. Tolby]]. Next.") == "Go! Orra is a film by Yes. Tolby."
    assert first("'''Orra''' starb am 3. Mai 1900. Er war alt.", language="de") == "Orra starb am 3. Mai 1900."


@pytest.mark.parametrize(
    ("title", "wikitext", "reason"),
    [
        ("Orra", "'''Orra''' is {{unheard of|12}} long.", "unknown_template"),
        ("Orra", "'''Orra''' is {{convert|12|zorks}} long.", "unknown_template"),
        ("Orra", "'''Orra''' is a peak at {{coord|1|N|2|E}} in Peru.", "unknown_template"),
        ("Orra", "'''Orra''' is a law that {{harvtxt|Orl|1990}} proved.", "unknown_template"),
        ("Orra", "'''Orra''' is <math>x^2</math> in short.", "unknown_template"),
        ("Orra", "'''Orra''' is a [[lake.", "broken_markup"),
        ("Orra", "'''Orra''' may refer to:\n* a lake", "disambiguation"),
        ("Orra", "'''Orra''' is a name of places.\n{{geodis}}", "disambiguation"),
        ("Orra", "'''Orra''' is a name of places.\n{{Place name disambiguation}}", "disambiguation"),
        ("Orra", "'''Orra''' is a name of places.\n__DISAMBIG__", "disambiguation"),
        ("Orra", "'''Orra''' is a surname.\n{{surname}}", "set_index"),
        ("Lists of lakes", "These are lists.", "list"),
        ("May 4", "'''May 4''' is a day.", "date_page"),
        ("Orra", "== History ==\nIt is old.", "no_lead"),
        ("Orra", "", "no_lead"),
        ("Orra", "'''Orra''' is " + "very " * 500 + "long.", "sentence_too_long"),
    ],
)
def test_a_page_without_a_usable_sentence_gives_its_reason(title, wikitext, reason):
    assert first(wikitext, title) == reason


@pytest.mark.parametrize(
    ("text", "result"),
    [
        ('Orra (; or "", ) is a lake.', "Orra is a lake."),
        ("Orra (born ), also Or, is a poet.", "Orra, also Or, is a poet."),
        ("Orra (born Or; – 6 March 1982) was a poet.", "Orra (born Or) was a poet."),
        ("Orra (15 May 193019 April 2009) was a poet.", "words_missing"),
        ("Orra is a lake with an area of .", "words_missing"),
        ('Orra is a prequel to "".', "words_missing"),
        ('Orra (the poets\' lake) is called "Or".', 'Orra (the poets\' lake) is called "Or".'),
    ],
)
def test_holes_that_wikiextractor_leaves(text, result):
    assert first(text, is_extracted=True) == result


def test_links_keep_their_offsets_and_articles():
    wikitext = (
        "In [[greek_mythology#Heroes|myth]], '''Orra''' ({{IPA|x}}) is a {{nowrap|[[river]]s}} [[wikt:god|god]] "
        "of [[AT&amp;T]] and [[Dusk: Part 2]].[[de:Orra]][[Category:Gods]]"
    )
    lead = read_lead(Page("Orra", wikitext), Site())
    assert lead.text == "In myth, Orra is a rivers god of AT&T and Dusk: Part 2."
    links = [(lead.text[link.start : link.end], link.target) for link in lead.links]
    assert links == [("myth", "Greek mythology"), ("rivers", "River"), ("AT&T", "AT&T"), ("Dusk: Part 2",) * 2]
    assert lead.bold == [(9, 13)]


def test_bold_type_at_an_edge_keeps_no_space_inside():
    assert first("''' Orra''' is a lake.") == "Orra is a lake."
    assert first("'''Orra''' is in the '''U.S. '''") == "Orra is in the U.S."


def test_a_paragraph_stops_before_a_sentence_that_cannot_be_rendered():
    page = Page("Orra", "'''Orra''' is a lake.\nIt is cold. It is {{odd}} deep. It is old.\n\nMore.")
    assert read_lead(page, Site(), whole_paragraph=True).text == "Orra is a lake. It is cold."


@pytest.mark.parametrize(
    "unit", ["{{", "[[", "{{nowrap|", "<ref>", "<ref ", "(", "'''", "[[File:a|", "<!--", "[http://"]
)
def test_a_page_of_unclosed_markup_gives_no_sentence(unit):
    assert not isinstance(read_lead(Page("Orra", unit * 100_000), Site()), Lead)


PIECES = ["{{", "}}", "[[", "]]", "|", "'''", "''", "(", ")", ". ", " ", "\n", "Orra ", "is a lake", "nowrap|", ";"]
PIECES += ["<ref>", "</ref>", "convert|1|km", "&#xFDD0;", "\U000f0001", "IPA", "[[a|b]]", "lang-fr|", "=", ","]


@given(st.lists(st.sampled_from(PIECES), max_size=12))
def test_any_wikitext_gives_a_clean_sentence_or_a_reason(pieces):
    lead = read_lead(Page("Orra", f"'''Orra''' is [[a]] {''.join(pieces)} lake."), Site())
    if isinstance(lead, Lead):
        assert not ANY_MARK.search(lead.text) and "{{" not in lead.text and "[[" not in lead.text
        assert all(0 <= link.start < link.end <= len(lead.text) for link in lead.links)
