"""The pages, driven in headless Chromium, or with DSG_BROWSER=firefox-esr in that program.

Firefox 153 needs playwright 1.62, as 1.66 sends it a command that it lacks.
"""

import os
import re
import shutil
from dataclasses import replace
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect, sync_playwright

from dsg.analysis.audit import Audit, audit
from dsg.analysis.report import highlight, write_audit_page, write_report
from dsg.auditing.concluding import audit_pair
from dsg.auditing.finding import Finding
from dsg.data import Columns, Example, Triple, read_examples


def person(number, name, town, text=None):
    triples = (Triple(name, "place of birth", town), Triple(name, "occupation", "sculptor"))
    return Example(str(number), triples, (text or f"{name} is a sculptor born in {town}.",))


PEOPLE = [person(1, "Mira Voss", "Łódź"), person(2, "Oren Tess", "Tolby"), person(3, "Ilse Dovrey", "Zanth")]
CAREFUL = [example.texts[0] for example in PEOPLE]
CARELESS = [
    "Mira Voss is a sculptor.",
    "Oren Tess 🗿 is a sculptor born in Tolby, and an Olympic Champion.",
    "Ilse Dovrey is a sculptor born in Zanth. Ilse Dovrey is a sculptor born in Zanth.",
]
SYSTEMS = {"careless": CARELESS, "careful": CAREFUL}
BROWSER = os.environ.get("DSG_BROWSER", "chromium")


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which(BROWSER)):
        pytest.skip(f"{BROWSER} is not on the PATH")
    with sync_playwright() as playwright:
        if "firefox" in BROWSER:  # This channel drives an unpatched Firefox.
            yield playwright.firefox.launch(executable_path=program, channel="moz-firefox")
        else:
            yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser, tmp_path):
    """Writes and opens a page, which must raise no error and request nothing."""
    page, trouble = browser.new_page(), []
    path = tmp_path / "page.html"
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
    page.on("console", lambda message: trouble.append(message.text))
    page.on("request", lambda request: request.url.split("#")[0] == path.as_uri() or trouble.append(request.url))

    page.set_default_timeout(20_000)

    def open_page(write, *arguments, address="", **options):
        write(path, *arguments, **options)
        page.goto("about:blank")
        page.goto(path.as_uri() + address)
        return page

    yield open_page
    page.close()
    assert not trouble


def shown(page):
    return [heading.removeprefix("#") for heading in page.locator("#cards h3").all_text_contents()]


def travel(page, steps):
    """Back or Forward. In Firefox, playwright's own `go_back` waits for a load that never comes."""
    page.evaluate("n => new Promise(done => (addEventListener('popstate', () => done()), history.go(n)))", steps)


def scrolls_sideways(page):
    return page.locator("html").evaluate("page => page.scrollWidth > page.clientWidth")


def unfolded(page):
    page.locator(".fold").evaluate_all("all => all.forEach(fold => fold.open = true)")
    return page


def test_the_summary_shows_the_scores_and_explains_each(visit):
    page = visit(write_report, PEOPLE, SYSTEMS)
    expect(page.locator(".lead").first).to_contain_text("of the words of careful have no backing")
    assert page.locator(".card").first.bounding_box()["y"] < 1050
    titles = page.locator("table:not(#ngrams) thead th + th").all_text_contents()
    assert [title.strip(" ↑↓") for title in titles] == page.locator(".terms dt").all_text_contents()
    expect(page.locator("#overlap tr", has_text="careful").locator(".value").first).to_contain_text("100.00")
    expect(page.locator("#faithfulness tr", has_text="careless").locator(".value").nth(1)).to_contain_text("83.3%")
    expect(page.locator("#ngrams tbody th")).to_have_text(["careless", "careful", "References"])
    careless, careful, _ = (circle.bounding_box() for circle in page.locator("#plot circle").all())
    assert careless["x"] < careful["x"] and careless["y"] < careful["y"]


def test_marks_do_not_depend_on_colour(visit):
    page = visit(write_report, PEOPLE, SYSTEMS)
    invented, repeated, omitted = (
        page.locator(f"#cards .{kind}").first for kind in ("invented.error", "repeated", "omitted")
    )
    expect(invented).to_contain_text("Olympic Champion")
    expect(invented).to_have_css("text-decoration-style", "wavy")
    expect(repeated).to_have_css("border-bottom-style", "double")
    expect(omitted).to_have_text("place of birth · Łódź")
    expect(omitted).to_have_css("border-top-style", "dashed")
    assert set(CARELESS) <= set(page.locator("#cards .text").all_text_contents())


def test_hover_and_focus_show_the_backing_triple(visit):
    page = visit(write_report, PEOPLE, SYSTEMS)
    page.locator("#cards .backed", has_text="Tolby").last.hover()
    expect(page.get_by_role("tooltip")).to_contain_text("Oren Tess · place of birth · Tolby")
    expect(page.locator(".fact.lit")).to_have_text("place of birthTolby")
    page.mouse.move(0, 0)
    page.locator("#cards .fact", has_text="Tolby").focus()
    expect(page.locator(".backed.lit", has_text="Tolby")).to_have_count(3)


def test_search_filter_and_sort(visit):
    page = visit(write_report, PEOPLE, SYSTEMS)
    assert shown(page) == ["2", "1", "3"]
    for order, first in {"coverage": "1", "length": "3", "gap": "1", "input": "1", "unsupported": "2"}.items():
        page.select_option("[name=order]", order)
        assert shown(page)[0] == first
    for finding, ids in {"invented": ["2"], "omitted": ["1"], "repeated": ["3"], "clean": []}.items():
        page.select_option("[name=filter]", finding)
        assert shown(page) == ids
    page.select_option("[name=system]", label="careful")
    assert shown(page) == ["1", "2", "3"]
    page.select_option("[name=system]", "")
    page.select_option("[name=filter]", "all")
    for query, ids in {"ŁODZ": ["1"], "champion oren": ["2"], '"champion oren"': [], ".*": []}.items():
        page.get_by_role("searchbox").fill(query)
        assert shown(page) == ids


def test_only_one_page_of_examples_is_built(visit):
    people = [person(number, f"Mira Voss {number}", "Tolby") for number in range(45)]
    page = visit(write_report, people, {"same": [example.texts[0] for example in people]}, resamples=0)
    assert len(shown(page)) == 20
    for _ in range(2):
        page.get_by_role("button", name="Next").first.click()
    assert shown(page) == ["40", "41", "42", "43", "44"]
    expect(page.get_by_role("button", name="Next").first).to_be_disabled()


def test_a_packed_page_shows_the_same_examples(visit, browser, monkeypatch):
    people = [person(number, f"Mira Voss {number}", "Łódź") for number in range(45)]
    systems = {"a": [one.texts[0] + " In Peru." * (number % 4) for number, one in enumerate(people)]}
    plain = visit(write_report, people, systems, resamples=0).locator(".card").all_text_contents()
    monkeypatch.setattr("dsg.analysis.report.examples.MOST_PLAIN_ROWS", 44)
    page = visit(write_report, people, systems, resamples=0)
    expect(page.locator("#status")).to_have_text("1–20 of 45")
    assert page.locator(".card").all_text_contents() == plain
    page.get_by_role("searchbox").fill("łódź 44")
    assert shown(page) == ["44"]

    waiting = browser.new_page()
    waiting.add_init_script("Response.prototype.json = () => new Promise(() => {})")
    waiting.goto(page.url.split("#")[0])
    expect(waiting.locator("#status")).to_contain_text("Loading")
    assert waiting.locator(".card").all_text_contents() == plain
    waiting.close()
    visit(write_report, people, systems, resamples=0, address="#order=input&page=3")
    expect(page.locator("#status")).to_have_text("41–45 of 45")
    expect(page.locator(".card").first).to_be_in_viewport()


def judged(example, text, *findings):
    """An audit with these findings, each (words, kind, keywords), whatever today's checks would say."""
    found, unsupported = [], []
    for words, kind, keywords in findings:
        span = text.index(words), text.index(words) + len(words)
        found.append(Finding(*span, kind, **{key: value for key, value in keywords.items() if key != "lesser"}))
        if not keywords.get("lesser") and not any(start <= span[0] < end for start, end in unsupported):
            unsupported.append(span)
    return replace(audit_pair(example, text), findings=found, unsupported=unsupported, repeated=[])


def mixed(number):
    """By turns: a span of three findings, a lesser doubt, a name in another case, and nothing."""
    one = person(number, f"Mira Voss {number}", "Tolby")
    ending, *findings = [
        (
            " She won in Peru on 3 May.",
            ("won in Peru on 3 May", "phrase", {}),
            ("Peru", "name", {"triple": 0}),
            ("3 May", "date", {}),
        ),
        (" How lovely.", ("lovely", "word", {"severity": "doubt", "lesser": True})),
        (" PERU & Peru, 100%.", ("PERU", "name", {}), ("Peru", "name", {}), ("& Peru, 100%", "banned", {})),
        ("",),
    ][number % 4]
    return judged(one, one.texts[0] + ending, *findings)


MIXED = Audit([mixed(number) for number in range(48)])


def status(page):
    return page.locator("#status").text_content()


def test_findings_are_filtered_by_kind_severity_and_verdict(visit):
    page = visit(write_audit_page, MIXED)
    for choices, remainders in [
        ({"kind": "date"}, {0}),
        ({"kind": "banned"}, {2}),
        ({"severity": "doubt"}, {0, 1}),
        ({"severity": "doubt", "verdict": "review"}, {1}),
        ({"severity": "doubt", "kind": "date"}, set()),
        ({"verdict": "pass"}, {3}),
    ]:
        for name, value in choices.items():
            page.select_option(f"[name={name}]", value)
        assert {int(number) % 4 for number in shown(page)} == remainders
        page.get_by_role("button", name="Reset all").click()
    page.get_by_text("Findings by kind").click()
    page.locator("#kinds tr", has_text="a name that").click(position={"x": 9, "y": 9})
    assert status(page) == "1–20 of 24 texts, with 36 such findings"
    expect(page.locator("[name=kind]")).to_have_value("name")
    expect(page.locator(".card").first).to_be_in_viewport()


def test_a_mixed_span_keeps_each_reason_and_a_lesser_doubt_is_quiet(visit):
    page = visit(write_audit_page, Audit(MIXED.pairs[:2]))
    for words, reason in {"3 May": "no such date", "Peru": "disagrees: place of birth is “Tolby”"}.items():
        page.locator("#cards mark.error", has_text=words).hover()
        expect(page.get_by_role("tooltip")).to_contain_text(re.compile(f"Error.*{reason}.*Doubt.*may go beyond", re.S))
        expect(page.locator(".finding", has_text=words)).to_contain_text(reason)
    lesser = page.locator("#cards mark", has_text="lovely")
    expect(lesser).to_have_css("text-decoration-style", "dashed")
    expect(lesser).to_have_css("background-color", "rgba(0, 0, 0, 0)")
    fragment = highlight(MIXED[0].example, MIXED[0]) + highlight(MIXED[1].example, MIXED[1])
    assert re.search('no such date.\nDoubt. This may[^"]*">3 May<', fragment) and ">lovely</mark>" in fragment


COUNTS = """links => links.map(link => {
    link.click();
    document.querySelector("#origin[open] .button")?.click();
    const listed = document.getElementById("status").textContent.match(/of ([\\d,]+)/)?.[1] ?? "0";
    return [link.hash, link.querySelector("b").textContent.replace("×", ""), listed];
})"""


def test_every_count_is_the_length_of_the_list_that_it_opens(visit):
    secret = replace(PEOPLE[0], triples=(*PEOPLE[0].triples, Triple("Mira Voss", "shoe & size", "38")))
    several = replace(mixed(0), others=[mixed(0), replace(mixed(2), example=mixed(0).example)])
    result = Audit([several, *MIXED.pairs[:11], audit_pair(secret, CAREFUL[0])])
    systems = {"a": CARELESS * 2, "b": [*CAREFUL, *reversed(CARELESS)], "c": [*CARELESS, "", "Oren in Peru.", "Peru."]}
    people = [*PEOPLE, secret, *PEOPLE[1:]]
    systems["c"][3] = "Mira Voss wears size 39."
    pages = {
        "verdict kind severity phrase field filter relation duplicates": (write_audit_page, result),
        "verdict kind severity differ origin field": (
            lambda path: write_report(path, people, systems, train=PEOPLE, baseline="b", resamples=0),
        ),
    }
    for filters, arguments in pages.items():
        page = visit(*arguments)
        page.evaluate("location.hash = 'query=nobody&verdict=pass'")
        counts = [entry for entry in page.locator("main a:has(b)").evaluate_all(COUNTS) if "%" not in entry[1]]
        assert [entry for entry in counts if entry[1] != entry[2]] == []
        assert set(filters.split()) <= set(re.findall(r"(\w+)=", " ".join(entry[0] for entry in counts)))


def test_the_address_holds_the_state_and_back_undoes_each_step(visit):
    page = unfolded(visit(write_audit_page, MIXED))
    chip = page.locator("#phrases .chip", has_text="3 May").last
    chip.scroll_into_view_if_needed()
    before = page.evaluate("scrollY")
    chip.click()
    page.get_by_role("searchbox").press_sequentially("oss 4")
    page.select_option("[name=order]", "input")
    assert shown(page) == ["4", "24", "40", "44"]
    page.reload()
    assert shown(page) == ["4", "24", "40", "44"]
    page.get_by_role("button", name="Clear the phrase").click()
    assert page.url.endswith("#query=oss+4&order=input") and "14" in shown(page)
    for _ in range(3):
        travel(page, -1)
    expect(page.get_by_role("searchbox")).to_have_value("")
    assert len(shown(page)) == 12
    travel(page, -1)
    expect(page.locator("#status")).to_have_text("1–20 of 48")
    page.wait_for_function("before => Math.abs(scrollY - before) < 1", arg=before)
    travel(page, 1)
    page.get_by_role("link", name="#8", exact=True).click()
    assert page.url.endswith("#id=8") and shown(page) == ["8"]

    visit(write_audit_page, MIXED, address="#id=8")
    assert shown(page) == ["8"]
    expect(page.locator(".card")).to_be_in_viewport(ratio=1)
    page.evaluate("location.hash = 'page=99&origin=x&query='")
    expect(page.locator("#status")).to_have_text("41–48 of 48")


def test_an_unknown_filter_is_named_and_lists_nothing(visit):
    page = visit(write_audit_page, MIXED)
    for unknown in "kind=gone", "kinds=date", "order=__proto__", "constructor=1", "differ=worse", "fail":
        page.evaluate("hash => location.hash = hash", f"severity=error&{unknown}")
        expect(page.locator("#status")).to_have_text(f"Nothing is listed, as this page has no “{unknown}”")
        assert shown(page) == []
    page.get_by_role("button", name="Clear “fail”").click()
    assert page.url.endswith("#severity=error") and len(shown(page)) == 20
    page.evaluate("location.hash = 'examples'")
    expect(page.locator("#status")).to_have_text("1–20 of 48")


def test_back_returns_to_the_place_in_the_list(visit):
    page = visit(
        write_audit_page, Audit([replace(cafe(), example=replace(cafe().example, id=str(n))) for n in range(30)])
    )
    page.locator(".branch", has_text="specs").nth(3).click()
    link = page.get_by_role("link", name="#15", exact=True)
    link.scroll_into_view_if_needed()
    before = link.bounding_box()["y"]
    link.click()
    assert shown(page) == ["15"]
    travel(page, -1)
    page.wait_for_function(
        "y => Math.abs(document.querySelector('[href=\"#id=15\"]').getBoundingClientRect().y - y) < 1", arg=before
    )
    expect(page.locator(".fact", has_text="Seats")).to_have_count(1)


def test_a_search_returns_to_the_top_of_the_list(visit):
    page = visit(write_audit_page, MIXED)
    page.locator(".card").nth(15).scroll_into_view_if_needed()
    page.get_by_role("searchbox").fill("voss")
    bar, first = page.locator("#controls").bounding_box(), page.locator(".card").first.bounding_box()
    assert 0 < first["y"] - bar["y"] - bar["height"] < 80
    expect(page.get_by_role("searchbox")).to_be_focused()


def test_an_invented_phrase_leads_to_the_pairs_that_taught_it(visit):
    backed = Example("b", (Triple("Runa", "title", "Olympic Champion"),), ("Runa is an Olympic Champion.",))
    teachers = [person(f"t{n}", "Edda", f"Zanth {n}", "Edda, Olympic Champion, is a sculptor.") for n in range(7)]
    page = visit(write_report, PEOPLE, SYSTEMS, train=[person("x", "Piet", "Tolby"), backed, *teachers], resamples=0)
    mark = page.locator("#cards mark", has_text="Olympic")
    mark.press("Enter")
    expect(page.locator("#origin-note")).to_contain_text("8 of 9. Without data to back it: 7. Below: 5 of the 7")
    expect(page.locator("#origin h3")).to_have_text([f"#t{n}" for n in range(5)])
    page.get_by_role("button", name="Close").click()
    expect(page).not_to_have_url(re.compile("origin"))
    expect(mark).to_be_focused()
    mark.click()
    page.get_by_role("link", name="Show the 1 output").click()
    assert shown(page) == ["2"]
    travel(page, -1)
    expect(page.get_by_role("dialog")).to_be_visible()
    travel(page, -1)
    expect(page.get_by_role("dialog")).to_be_hidden()


def test_only_the_inputs_where_systems_differ_are_shown_with_how(visit):
    changed = ["Mira Voss is a sculptor.", CAREFUL[1], "Ilse Dovrey is a sculptor born in Peru."]
    page = visit(write_report, PEOPLE, {"old": CAREFUL, "new": changed}, resamples=0)
    page.select_option("[name=differ]", "wording")
    assert shown(page) == ["3", "1"]
    expect(page.locator("del")).to_have_text(["Zanth", "born in Łódź"])
    expect(page.locator("ins")).to_have_text(["Peru"])
    expect(page.locator(".difference").first).to_contain_text(re.compile("old: pass → fail. Newly flagged:.*Peru”"))
    expect(page.locator(".difference").last).to_contain_text("Now omits: place of birth")
    page.select_option("[name=differ]", "better")
    assert shown(page) == []
    page.select_option("[name=against]", label="new")
    assert shown(page) == ["1", "3"]
    expect(page.locator(".difference").last).to_contain_text(re.compile("No longer flagged:.*Peru”"))


def test_differences_are_from_the_baseline_and_either_text_meets_a_filter(visit):
    systems = {"first": CARELESS, "old": [CARELESS[0], *CAREFUL[1:]], "new": CAREFUL}
    page = unfolded(visit(write_report, PEOPLE, systems, baseline="old", resamples=0))
    expect(page.get_by_role("heading", name="Where the systems differ from old")).to_be_visible()
    expect(page.locator("#differences tbody th")).to_have_text(["first", "new"])
    page.locator("#differences tr", has_text="new").get_by_role("link").first.click()
    page.select_option("[name=filter]", "omitted")
    assert shown(page) == ["1"]
    expect(page.locator(".difference")).to_contain_text("Against old: review → pass. Now says: place of birth")


def test_the_audit_page_shows_a_correction(visit):
    page = visit(write_audit_page, audit([{"name": "Fjord Lamp", "price": "$49", "text": "The Fjord Lamp costs $59."}]))
    expect(page.locator(".difference del, .difference ins")).to_have_text(["59", "49"])


def mapped(visit, words, supportiveness=True):
    """The page of a map with `words` words on each side, of two pieces each."""
    pieces = [piece for number in range(words) for piece in (" <b>", str(number))]
    matrix = [[0, *(0.5 * (row // 2 == column // 2) for column in range(2 * words))] for row in range(2 * words)]
    found = SimpleNamespace(
        source=["<entity>", *pieces], target=pieces, attention=matrix, supportiveness=supportiveness and matrix
    )
    options = {"model": SimpleNamespace(explain=lambda *_: found), "explain": "careless", "heat_maps": 1}
    page = visit(write_report, PEOPLE, SYSTEMS, resamples=0, address="#filter=maps", **options)
    page.get_by_text("Heat maps for careless").click()
    page.locator(".heat").first.wait_for()
    return page


@pytest.mark.parametrize("supportiveness", [True, None])
def test_heat_maps_are_whole_and_in_words(visit, supportiveness):
    page = mapped(visit, 50 if supportiveness else 2, supportiveness)
    expect(page.locator("#examples")).to_contain_text("included for 1 of the 3 examples")
    assert shown(page) == ["2"]
    expect(page.locator(".scale")).to_have_text(["01"] * (2 if supportiveness else 1))
    labels = page.locator(".heat").first.locator("th[scope=col]").all_text_contents()
    assert (labels[:2], labels[-1]) == (["<b>0", "<b>1"], "(separators)")
    assert page.locator(".maps .scroll").evaluate_all("all => all.every(box => box.scrollWidth <= box.clientWidth)")
    page.locator(".heat td").first.hover()
    expect(page.get_by_role("tooltip")).to_have_text("<b>0 ← <b>0: 1.00")


# Whether nothing covers the node's first line.
UNCOVERED = """node => {
    const box = node.getClientRects()[0];
    return node.contains(document.elementFromPoint(box.left + box.width / 2, box.top + Math.min(6, box.height / 2)));
}"""


def test_a_wide_heat_map_keeps_its_labels_and_follows_the_keyboard(visit):
    page = mapped(visit, 30, None)
    page.set_viewport_size({"width": 390, "height": 500})
    expect(page.locator(".maps .overflows")).to_have_count(1)
    page.keyboard.press("Tab")
    for keys, tip in [
        (["End", "ArrowLeft", *["ArrowDown"] * 30], "<b>29 ← <b>29: 1.00"),
        (["Home", "ArrowUp"], "<b>28 ← <b>0: 0.00"),
    ]:
        for key in keys:
            page.keyboard.press(key)
        expect(page.get_by_role("tooltip")).to_have_text(tip)
        assert [node.evaluate(UNCOVERED) for node in page.locator(".heat .lit, .heat :focus").all()] == [True] * 3


def test_a_card_is_two_tab_stops_and_the_focus_is_never_hidden(visit):
    page = visit(write_audit_page, MIXED)
    assert page.locator("a, button, input, select, summary, [tabindex]").evaluate_all(
        "nodes => nodes.filter(node => node.tabIndex >= 0 && node.checkVisibility()).length"
    ) in range(2 * 20, 2 * 20 + 20)
    page.get_by_role("button", name="Next").last.focus()
    for _ in range(24):
        page.keyboard.press("Shift+Tab")
        assert page.locator(":focus").evaluate(UNCOVERED)
    page.keyboard.press("Tab")
    page.keyboard.press("ArrowRight")
    expect(page.locator(":focus")).to_have_text("sculptor")
    page.keyboard.press("Tab")
    page.keyboard.press("Shift+Tab")
    expect(page.locator(":focus")).to_have_text("sculptor")


def test_tips_do_not_linger(visit):
    page = visit(write_audit_page, MIXED, address="#kind=date")
    for leave in (
        lambda: page.keyboard.press("Escape"),
        lambda: page.evaluate("scrollBy(0, 90)"),
        lambda: page.mouse.move(1, 300),
        lambda: page.locator("html").dispatch_event("pointerleave"),
        lambda: page.evaluate("location.hash = 'kind=name'"),
    ):
        page.mouse.move(2, 2)  # Firefox reports no move to where the pointer is.
        page.locator("#cards mark.error").nth(2).hover()
        expect(page.get_by_role("tooltip")).to_be_visible()
        leave()
        expect(page.locator("#tip:visible, .lit")).to_have_count(0)


@pytest.mark.skipif("firefox" in BROWSER, reason="playwright sends it no touches")
def test_a_tap_shows_a_tip_and_another_hides_it(visit, browser):
    page = browser.new_page(has_touch=True, is_mobile=True, viewport={"width": 390, "height": 800})
    page.goto(visit(write_audit_page, MIXED, address="#id=0").url)
    page.locator("#cards mark", has_text="3 May").tap()
    expect(page.get_by_role("tooltip")).to_contain_text("no such date")
    page.locator(".figures").tap()
    expect(page.get_by_role("tooltip")).to_be_hidden()
    page.goto("about:blank")
    page.goto(visit(write_report, PEOPLE, SYSTEMS, train=PEOPLE, resamples=0, address="#id=2").url)
    page.locator("#cards mark", has_text="Olympic").tap()
    expect(page.get_by_role("tooltip")).to_contain_text("Error (name). The data has no such name.")
    expect(page.get_by_role("dialog")).to_be_hidden()
    page.locator("#cards mark", has_text="Olympic").tap()
    expect(page.get_by_role("dialog")).to_be_visible()
    page.close()


CAFE = {
    "name": "Orra Cafe",
    "code": "K-secret",
    "attributes": {"WiFi": "no", "Parking": {"lot": True, "valet": None}},
    "specs": [{"name": "Seats", "value": 40}],
    "days": [{"day": f"2025-02-{day}", "guests": day * 3} for day in range(10, 28)],
    "review": "We came for the cake and stayed all day. The staff were kind, and we will surely come back. " * 3,
}


def cafe():
    [example] = read_examples([{"id": "7", "data": CAFE}], Columns(ignore=("code",)))
    wifi, valet = example.paths.index("attributes.WiFi"), "attributes.Parking.valet"
    return judged(
        example,
        "Orra Cafe has free WiFi, valet parking and 40 seats, and up to 99 guests.",
        ("free WiFi", "polarity", {"triple": wifi, "path": "attributes.WiFi"}),
        ("valet parking", "polarity", {"path": valet, "reason": f"{valet} is unknown"}),
        ("99", "number", {"path": "days", "reason": "the most guests is 81"}),
    )


def test_nested_data_is_a_tree_and_each_fault_is_one_sentence(visit):
    page = visit(write_audit_page, Audit([cafe()]))
    assert page.locator(".text").text_content() == cafe().text
    expect(page.locator(".fault:visible")).to_have_text(["WiFino", "valetunknown", "days 18 items"])
    assert [line.partition("The data")[2] for line in page.locator(".finding").all_text_contents()] == [
        " says the opposite: attributes.WiFi is “no”.",
        " does not say: attributes.Parking.valet is unknown.",
        " disagrees: the most guests is 81.",
    ]
    page.locator("mark", has_text="valet").hover()
    expect(page.locator(".fact.lit")).to_have_text("valetunknown")
    expect(page.locator(".fact", has_text="Seats")).to_have_count(0)
    page.locator(".branch", has_text="specs").press("Enter")
    expect(page.locator(".fact", has_text="Seats")).to_have_text("Seats40")
    page.get_by_role("searchbox").fill("cake")
    expect(page.locator(".prose")).to_be_visible()
    assert "K-secret" not in page.content()


def menu(number, text):
    dishes = [{"name": "Rye toast", "price": 3.5, "kcal": 210}, {"name": "Lemon tart", "price": 5.25, "kcal": 480}]
    [example] = read_examples([{"id": str(number), "data": {"name": "Orra Cafe", "menu": dishes}}])
    fault = "menu[1].price" if "6.75" in text else "menu[0].kcal"
    audited = judged(example, text, (text.split()[-2], "number", {"triple": example.paths.index(fault), "path": fault}))
    return replace(audited, unsupported=[(text.index(" is ") + 1, len(text) - 1)])


MENUS = Audit([menu(1, "The Lemon tart is 6.75 now."), menu(10, "The Rye toast is 900 kcal."), cafe()])


def test_labels_name_the_member_and_words_round_an_error_are_not_blamed(visit):
    page = visit(write_audit_page, MENUS, address="#id=1")
    expect(page.locator(".finding")).to_contain_text("menu[1].price (Lemon tart) is “5.25”.")
    page.locator("#cards mark", has_text="now").hover()
    expect(page.get_by_role("tooltip")).to_contain_text("The rest of the claim")
    page.get_by_text("optional fields left out").click()
    expect(page.locator("#cards .omitted", has_text="480")).to_have_text("menu[1].kcal (Lemon tart) · 480")


def test_what_the_page_prints_can_be_searched_and_a_field_lists_its_faults(visit):
    page = visit(write_audit_page, MENUS, address="#order=input")
    for query, ids in {
        "#1": ["1"],
        "#10 toast": ["10"],
        "attributes.Parking.valet": ["7"],
        "menu[*].price": ["1", "10"],
        "menu[1].kcal (Lemon tart) · 480": ["1", "10"],
        "menu[2].price": [],
        "days[3].guests": ["7"],
    }.items():
        page.get_by_role("searchbox").fill(query)
        assert shown(page) == ids
    expect(page.locator(".fact", has_text="guests")).to_have_text(["guests39"])
    page.locator("#wrong-fields .chip", has_text="menu[*].price").click()
    assert shown(page) == ["1"]
    page.select_option("[name=field]", "attributes.WiFi")
    assert shown(page) == ["7"]


def test_a_long_name_hides_no_score(visit):
    page = visit(write_report, PEOPLE, {"x" * 150: CARELESS, "careful": CAREFUL})
    for width in 1240, 700, 360:
        page.set_viewport_size({"width": width, "height": 2000})
        assert all(cell.evaluate(UNCOVERED) for cell in page.locator("#faithfulness .value").all())
        assert not scrolls_sideways(page)


def test_required_omissions_are_shown_and_optional_ones_are_folded(visit):
    lot = cafe().example.paths.index("attributes.Parking.lot")
    page = visit(write_audit_page, Audit([replace(cafe(), omitted=[lot, lot + 1, lot + 2], required=[lot])]))
    expect(page.locator("#cards .omitted")).to_have_text(["attributes.Parking.lot · true"])
    page.get_by_text("2 optional fields left out").click()
    expect(page.locator("#cards .omitted")).to_have_count(3)


def test_a_phone_hides_no_column(visit):
    for arguments in (write_report, PEOPLE, SYSTEMS), (write_audit_page, Audit([cafe(), *MIXED.pairs[:4]])):
        page = unfolded(visit(*arguments))
        page.set_viewport_size({"width": 360, "height": 740})
        edges = page.locator("td, select, .card").evaluate_all("all => all.map(n => n.getBoundingClientRect().right)")
        assert max(edges) <= 360 and not scrolls_sideways(page)
    unfolded(visit(write_report, PEOPLE, SYSTEMS)).set_viewport_size({"width": 610, "height": 740})
    expect(page.locator(".overflows #overlap")).to_have_count(1)
    page.set_viewport_size({"width": 1240, "height": 740})
    expect(page.locator(".overflows")).to_have_count(0)


def test_a_sweep_is_joined_in_the_order_of_its_settings(visit):
    systems = {"dsg@10": CAREFUL, "plain": CARELESS, "dsg@0.5": CARELESS, "dsg@2": CARELESS[:1] + CAREFUL[1:]}
    page = visit(write_report, PEOPLE, systems)
    centres = [f"{dot.get_attribute('cx')},{dot.get_attribute('cy')}" for dot in page.locator("#plot circle").all()]
    assert page.locator("#plot polyline").get_attribute("points").split() == [centres[2], centres[3], centres[0]]


MARKUP = '</script><!--<script>alert(1)</script><img src=x onerror="alert(2)"> &amp; {{ 7*7 }}'
MARKED_UP = Example(MARKUP, (Triple(MARKUP, MARKUP, MARKUP), Triple("a", MARKUP, "Zanth")), (f"Peru {MARKUP}",) * 2)


def test_markup_stays_text_in_the_report(visit):
    page = visit(write_report, [MARKED_UP], {MARKUP: [f"Chile {MARKUP}"], "b": ["x"]}, title=MARKUP, train=[MARKED_UP])
    assert page.title() == page.locator("h1").text_content() == MARKUP
    assert page.locator("#cards .text").first.text_content() == f"Chile {MARKUP}"
    assert page.locator("#faithfulness .name").first.text_content() == MARKUP
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)


def test_markup_stays_text_in_the_audit_page(visit):
    nested = audit([{"data": {MARKUP: {MARKUP: MARKUP}}, "text": MARKED_UP.texts[0]}])
    page = visit(write_audit_page, Audit([*audit([MARKED_UP]), *nested]))
    assert page.locator("#cards .text").all_text_contents() == [MARKED_UP.texts[0]] * 3
    assert page.locator(".nested .fact").text_content() == MARKUP * 2
    page.locator("#cards h3 a", has_text="script").first.click()
    page.reload()
    assert shown(page) == [MARKUP] * 2
    assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)


def test_the_fragment_keeps_the_text_as_it_is(visit):
    text = f"  Peru\n{MARKUP}"
    fragment = highlight(MARKED_UP, audit_pair(MARKED_UP, text))
    page = visit(lambda path: path.write_text(f"<meta charset=utf-8>{fragment}", "utf-8"))
    assert page.locator(".text").text_content() == text
    expect(page.locator(".invented").first).to_contain_text("Peru")
    expect(page.locator(".omitted").last).to_contain_text("Zanth")
    assert page.locator("img, script").count() == 0


def test_the_audit_page_shows_the_summary(visit):
    page = unfolded(visit(write_audit_page, audit(PEOPLE * 2, CARELESS * 2)))
    expect(page.locator(".tile b").nth(1)).to_have_text("2")
    expect(page.locator(".tile b").nth(2)).to_have_text("83.3%")
    expect(page.locator("#duplicates .chip")).to_have_count(3)
    page.locator("#phrases .chip", has_text="Olympic").first.click()
    assert shown(page) == ["2", "2"]
