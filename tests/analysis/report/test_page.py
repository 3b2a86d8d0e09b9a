"""The pages, driven in headless Chromium."""

import shutil
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect, sync_playwright

from dsg.analysis.audit import audit, audit_pair
from dsg.analysis.report import highlight, write_audit_page, write_report
from dsg.data import Example, Triple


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


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser, tmp_path):
    """Writes and opens a page, which must raise no error and request nothing."""
    page, trouble = browser.new_page(), []
    path = tmp_path / "page.html"
    page.on("pageerror", trouble.append)
    page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
    page.on("console", lambda message: trouble.append(message.text))
    page.on("request", lambda request: request.url == path.as_uri() or trouble.append(request.url))

    def open_page(write, *arguments, **options):
        write(path, *arguments, **options)
        page.goto(path.as_uri())
        return page

    yield open_page
    page.close()
    assert not trouble


def shown(page):
    return [heading.removeprefix("#") for heading in page.locator("#cards h3").all_text_contents()]


def test_the_summary_shows_the_scores(visit, tmp_path):
    page = visit(write_report, PEOPLE, SYSTEMS)
    expect(page.locator("#overlap tr", has_text="careful").locator(".value").first).to_contain_text("100.00")
    expect(page.locator("#faithfulness tr", has_text="careless").locator(".value").nth(1)).to_contain_text("83.3%")
    expect(page.locator("#ngrams tbody th")).to_have_text(["careless", "careful", "References"])
    careless, careful, _ = (circle.bounding_box() for circle in page.locator("#plot circle").all())
    assert careless["x"] < careful["x"] and careless["y"] < careful["y"]
    page.screenshot(path=tmp_path / "report.png", full_page=True)
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_marks_do_not_depend_on_colour(visit):
    page = visit(write_report, PEOPLE, SYSTEMS)
    invented, repeated, omitted = (
        page.locator(f"#cards .{kind}").first for kind in ("invented", "repeated", "omitted")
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
    waiting.goto(page.url)
    expect(waiting.locator("#status")).to_contain_text("Loading")
    assert waiting.locator(".card").all_text_contents() == plain


def test_a_phrase_leads_to_its_examples(visit):
    page = visit(write_report, PEOPLE, SYSTEMS)
    page.locator("#phrases .chip", has_text="Olympic").click()
    assert shown(page) == ["2"]
    page.get_by_role("button", name="Clear").click()
    assert len(shown(page)) == 3


def test_an_invented_phrase_leads_to_the_pairs_that_taught_it(visit):
    backed = Example("b", (Triple("Runa", "title", "Olympic Champion"),), ("Runa is an Olympic Champion.",))
    training = [
        person("x", "Piet", "Tolby"),
        backed,
        person("t", "Edda", "Zanth", "Edda, Olympic Champion, is a sculptor."),
    ]
    page = visit(write_report, PEOPLE, SYSTEMS, train=training)
    page.locator("#cards .invented").click()
    expect(page.locator("#origin-note")).to_contain_text("2 of 3. Without data to back it: 1.")
    expect(page.locator("#origin h3")).to_have_text(["#t"])
    page.get_by_role("button", name="Show the outputs").click()
    assert shown(page) == ["2"]


@pytest.mark.parametrize("supportiveness", [[[0.25, 0.75]], None])
def test_heat_maps_are_bounded_and_side_by_side(visit, supportiveness):
    def explain(example, text):
        return SimpleNamespace(
            source=["<b>", example.id], target=["x"], attention=[[1, 0]], supportiveness=supportiveness
        )

    model = SimpleNamespace(explain=explain)
    page = visit(write_report, PEOPLE, SYSTEMS, model=model, explain="careless", explained=1)
    expect(page.locator("#examples")).to_contain_text("included for 1 of the 3 examples")
    page.select_option("[name=filter]", "maps")
    assert shown(page) == ["2"]
    page.get_by_text("Heat maps for careless").click()
    page.locator(".heat td").last.hover()
    expect(page.get_by_role("tooltip")).to_have_text("x ← 2: 0.75" if supportiveness else "x ← 2: 0.00")
    expect(page.locator(".heat").first.locator("th[scope=col]")).to_have_text(["<b>", "2"])
    tops = [table.bounding_box()["y"] for table in page.locator(".heat").all()]
    assert tops == tops[:1] * (2 if supportiveness else 1)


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
    page = visit(write_audit_page, audit([MARKED_UP]))
    assert page.locator("#cards .text").all_text_contents() == list(MARKED_UP.texts)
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
    page = visit(write_audit_page, audit(PEOPLE * 2, CARELESS * 2))
    expect(page.locator(".tile b").nth(1)).to_have_text("2")
    expect(page.locator(".tile b").nth(2)).to_have_text("83.3%")
    expect(page.locator("#duplicates .chip")).to_have_count(3)
    page.locator("#phrases .chip", has_text="Olympic").first.click()
    assert shown(page) == ["2", "2"]
