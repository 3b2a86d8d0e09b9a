"""What counts as the same value. An error must touch the words in square brackets, and no finding may lie elsewhere."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dsg.auditing.concluding import audit_pair
from dsg.data import Example, Triple

# The data, as `field=value; ...`, and below it texts parted by `|`, where ¶ is a new line and ¦ a table's bar.
# The subject is Orra, unless a field without a name gives another.
SAME_VALUE = """
price=$0.75
    Orra costs $.75. | Orra costs 75 cents. | Orra costs [$75]. | Orra costs [$.57].
price=$75
    Orra costs [$.75]. | Orra costs $75.00.
price=€.50
    Orra costs €0.50. | Orra costs [€50].
average=0.312
    Orra has an average of .312. | Orra has an average of [312]. | Average: .312
price=Rs 75
    Orra costs Rs.75.
price=£2,125
    Orra costs [£2.125]. | Orra costs £2125. | Orra costs £2 125. | Orra costs [£21.25].
price=$2.125
    Orra costs [$2,125].
price=€2,125
    Orra costs [€2.125]. | Orra costs 2.125 €. | Orra coûte 2 125 €.
weight=2,125 kg
    Orra weighs [2.125 kg].
price=CHF 24900
    Orra costs CHF 24’900. | Orra costs CHF 24'900.00. | Orra costs CHF [24’090]. | Orra costs [EUR 24’900].
price=CHF 1’299.50
    Orra costs CHF 1,299.50. | Orra costs 1299.5 francs.
price=₹1250000
    Orra costs ₹12,50,000. | Orra costs Rs 12.5 lakh.
Mitarbeiter=2125
    Orra hat 2.125 Mitarbeiter. | Orra hat [2.152] Mitarbeiter. | Orra hat etwa 2.100 Mitarbeiter.
Umsatz=2500000
    Orra: Umsatz 2,5 Millionen. | Orra: Umsatz [3,5 Millionen].
empleados=35
    Orra tiene treinta y cinco empleados. | Orra tiene [cuarenta] empleados.
price=$19,500
    Orra costs [$20,000]. | Orra costs about $20,000. | Orra costs nearly $20,000. | Orra costs ~$20k.
    Orra costs [$20k]. | Orra costs $19.5k. | Orra costs about [$30,000]. | Orra costs nearly [$19,000].
    Orra costs just under $20,000. | Orra costs $20,000 or so. | Orra costs roughly **$20,000**.
price=$49.99
    Orra costs [$50]. | Orra costs around $50. | Orra costs less than $50.
population=2487000
    Orra has 2.5 million people. | Orra has [2,500,000] people. | Orra has [2 million] people.
employees=480
    Orra has [more than 480] employees. | Orra has [over 480] employees. | Orra has [fewer than 480] employees.
    Orra has at least 480 employees. | Orra has no more than 480 employees. | Orra has up to 480 employees.
    Orra has more than 400 employees. | Orra has over 100 employees. | Orra has fewer than 1,000 employees.
    Orra has fewer than [400] employees. | Orra has at least [500] employees. | Orra has at most [450] employees.
    Orra has 400+ employees. | Orra has [500]+ employees. | Orra has 400 or more employees. | Orra has <500 employees.
    Orra has between 400 and 500 employees. | Orra has between [500] and [600] employees.
    Orra has almost 500 employees.
employees=480; offices=12
    Orra has more than [500] employees. | Orra has more than [20] offices.
price=$50
    Orra costs just over [$20]. | Orra costs over $20.
    Orra costs [under $50]. | Orra costs [less than $50]. | Orra costs $50 or less.
price=more than £30
    Orra costs over £30. | Orra costs less than [£30].
floors=3
    Orra is spread over 3 floors.
width=45 cm
    Orra is **[45** inches] wide. | Orra is **45** cm wide. | Orra is *[45* *mm*] wide. | Orra is `[45` in] wide.
    Orra is __[45__ inches] wide. | Orra is <b>[45</b> inches] wide. | Orra is [45 **inches**] wide.
    Orra is ***45*** **cm** wide.
price=$45
    Orra costs $**45**. | Orra costs €**[45]**. | **Price:** \\$45 | > $45 is the price of Orra.
width=45 cm; colour=red
    ## Orra¶¶1. Width: **45 cm**¶2. Colour: *red* | # Orra Overview¶¶- **Width:** 45 cm¶- **Colour:** red
    ### Key Features¶1. **Width**: 45 cm¶2. **Colour**: red | **1.** Width: 45 cm¶**2.** Colour: [blue]
width=45 cm; height=90 cm
    ¦ Attribute ¦ Value ¦¶¦---¦---¦¶¦ Width ¦ 45 cm ¦¶¦ Height ¦ 90 cm ¦ | ¦ [Width ¦ 90 cm] ¦¶¦ [Height ¦ 45 cm] ¦
opens=17:30
    Orra opens at **5:30** pm. | Orra opens at **[5:30** am].
floors=12; rooms=80; parking spaces=30
    Orra has 80 rooms and [12 restaurants]. | Orra has 80 rooms on 12 storeys. | Orra has [30 rooms].
    Orra has 12 floors and [thirty elevators]. | Orra has 30 parking spots. | Orra has 80 spacious rooms.
numberOfEmployees=40
    Orra has 40 workers. | Orra has [40 branches].
revenue 2023=$4 million; revenue 2024=$6 million
    Orra had revenue of [$4 million] in 2024. | In 2023, Orra had revenue of [$6 million].
    Revenue rose from $4 million in 2023 to $6 million in 2024. | In 2024, revenue rose from $4 million.
    Revenue rose from $4 million to $6 million in 2024. | Revenue was $6 million, up from 2023.
    Revenue was [$6 million] in 2023 and [$4 million] in 2024. | 2024 revenue: [$4M]
    Revenue in 2023 and 2024 was $4 million and $6 million, respectively.
q1_sales=310; q2_sales=450
    Orra had sales of [310] in Q2. | Orra had sales of 310 in Q1 and 450 in Q2.
population2010=5100; population2020=6200
    Orra had a population of [5,100] in 2020. | Orra had a population of 6,200 in 2020.
start date=2024-03-04; end date=2024-03-09
    Orra ran from 4 to 9 March 2024. | Orra ran March 4-9, 2024. | Orra ran 4–9 March 2024.
    Orra ran between 4 and 9 March 2024. | Orra ran from the 4th to the 9th of March, 2024.
    Orra ran from March 4 to 9, 2024. | Orra ran Mar. 4th through 9th. | Orra ran from March 4 to March 9, 2024.
    Orra ran from [5] to 9 March 2024. | Orra ran March 4-[10, 2024]. | Orra ran from [9] to [4 March 2024].
    Orra ran from [4] to [9 April 2024]. | Orra: vom 4. bis 9. März 2024. | Orra: du 4 au 9 mars 2024.
    Orra: 2024年3月4日至9日
start date=2024-02-28; end date=2024-03-03
    Orra ran from 28 February to 3 March 2024. | Orra ran Feb 28 – Mar 3, 2024.
dates=4-9 March 2024
    Orra ran from March 4 to March 9, 2024.
delivery time=20-30 days
    Delivery of Orra takes twenty to thirty days. | Delivery takes between 20 and 30 days.
    Delivery takes twenty to [forty days]. | Delivery takes 20–30 days. | Delivery takes [20] to [30 weeks].
low=$4 million; high=$6 million
    Orra costs $4-6 million. | Orra costs between $4 and $6 million. | Orra costs [$3]-6 million.
hours=17:0-21:0
    Orra has hours of 17:00 to 21:00. | Orra has hours of 5 pm to 9 pm. | Orra has hours of 5-9 pm.
    Orra has hours of 17:00 to [22:00].
launch=Mar-21
    Orra was launched in March 2021. | Orra was launched on 21 March. | Orra was launched in [April 2021].
occupancy=75%
    Occupancy at Orra is three quarters. | Occupancy is three-quarters. | Occupancy is 3/4.
    Occupancy is three in four. | Occupancy is [two thirds]. | Occupancy is [half]. | Occupancy is more than half.
    Occupancy is [a quarter]. | Occupancy is 3 out of 4.
occupancy=25%
    Occupancy at Orra is [three quarters]. | Occupancy is a quarter. | Occupancy is one fourth.
    Occupancy is over [half].
occupancy=33%
    Occupancy is a third. | Occupancy is one-third. | Occupancy is one in three. | Occupancy is [one in five].
occupancy=0.48
    Occupancy is nearly half. | Occupancy is [half]. | Occupancy is less than half.
occupancy=20%; quarters=3
    Orra had an occupancy of 20% for three quarters.
population=500000
    Orra has half a million people. | Orra has [a quarter of a million] people.
duration=30 min
    The duration is half an hour. | The duration is [three quarters of an hour].
rooms=24
    Orra has two dozen rooms. | Orra has [three dozen] rooms.
=欧拉; 员工=35000
    欧拉有三万五千名员工。 | 欧拉有[五万]名员工。 | 欧拉有三万五名员工。 | 欧拉有3万5千名员工。 | 欧拉有3.5万名员工。
    欧拉有三点五万名员工。 | 欧拉有三萬五千名员工。 | 欧拉有[三千五百]名员工。 | 欧拉有三万多名员工。
    欧拉有[超过三万五千]名员工。 | 欧拉有[三万零五]名员工。
=欧拉; 收入=120000000
    欧拉的收入为一亿两千万。 | 欧拉的收入为1.2亿。 | 欧拉的收入为[十二亿]。
=欧拉; 入住率=75%
    欧拉的入住率为百分之七十五。 | 欧拉的入住率为四分之三。 | 欧拉的入住率为[百分之二十五]。
=オーラ; 従業員=1200
    オーラの従業員は千二百人。 | オーラの従業員は[二千百]人。
=オーラ; 価格=35000円
    オーラの価格は3万5000円。 | オーラの価格は[5万3000円]。
=欧拉; 成立=1931-12-01
    欧拉成立于一九三一年十二月一日。 | 欧拉成立于[一九三一年十一月一日]。
Geburtsdatum=1931-12-01
    Orra, Geburtsdatum 1. Dezember 1931. | Orra, Geburtsdatum [1. Oktober 1931]. | Orra, Geburtsdatum 1. Dez. 1931.
    Orra, Geburtsdatum Dezember 1931. | Orra, Geburtsdatum [2. Dezember 1931].
date de naissance=1931-07-14
    Orra, date de naissance 14 juillet 1931. | Orra, date de naissance [14 juin 1931].
date=1931-07-14
    Orra: 14 de julio de 1931. | Orra: 14 luglio 1931. | Orra: 14 de julho de 1931. | Orra: 14 juli 1931.
    Orra: 14 lipca 1931. | Orra: 14 июля 1931 года. | Orra: в июле 1931. | Orra: 14 Temmuz 1931.
    Orra: 14. heinäkuuta 1931. | Orra: 1931. július 14. | Orra: 1931년 7월 14일. | Orra: 14 जुलाई 1931
    Orra: 14 Ιουλίου 1931. | Orra: 14 يوليو 1931 | Orra: 14 tháng 7 năm 1931. | Orra: [14 июня 1931].
date=14 juillet 1931
    Orra has the date 14 July 1931. | Orra has the date 14 juillet 1931. | Orra has the date [14 June 1931].
=Орра; город=Москва
    Орра в Москве. | Орра из Москвы. | Орра под Москвой. | Орра в [Минске].
=Орра; страна=Ирак
    Орра в Ираке. | Орра в [Иране].
=Орра; город=Нижний Новгород; автор=Лев Толстой
    Орра в Нижнем Новгороде. | Орра Толстого.
=Орра; місто=Київ
    Орра у Києві.
miasto=Warszawa
    Orra leży w Warszawie. | Orra leży w [Krakowie].
město=Praha
    Orra je v Praze. | Orra je v [Brně].
kaupunki=Helsinki
    Orra on Helsingissä.
city=Austria
    Orra is in [Australia].
price=$12; recalls=0
    Orra is [free]. | Orra costs $12 and is free of recalls.
price=$12; delivery fee=0
    Orra is [free]. | Orra costs $12, with free delivery. | Orra has [free] parking.
price=$0; recalls=3
    Orra is free.
noise level=low
    Orra is [cheap]. | Orra is quiet. | Orra is [noisy]. | Orra is not loud.
price=low
    Orra is cheap. | Orra is inexpensive. | Orra is [expensive]. | Orra is [quiet].
price=high; noise level=low
    Orra is [cheap]. | Orra is expensive and quiet.
display type=AMOLED, 120Hz, HDR10
    Orra has a [165Hz] AMOLED display. | Orra has a 120 Hz AMOLED display. | Orra has a [10Hz] AMOLED display.
    Orra has a 120Hz display with [HDR12]. | Orra has a [120GHz] AMOLED display.
memory=128GB 8GB RAM; battery=Li-Po 5000mAh
    Orra has [12GB] RAM. | Orra has a [4500mAh] battery. | Orra has a 5,000 mAh battery.
platform=Neo Geo Pocket Color
    Orra is on the [Geo Pocket Color]. | Orra is on the [Neo Geo Pocket]. | Orra is on the Neo Geo Pocket Color.
state=West Virginia; maker=Zanth Motor Works Ltd
    Orra is in [Virginia]. | Orra is made by Zanth Motor Works.
author=Gabriel García Márquez
    Orra is by García Márquez.
platform=Neo Geo Pocket Color
    Orra is on the [Pocket Color]. | Orra is on the [Neo Geo].
maker=Zanth; platform=Zanth Game Pocket
    Orra is on the Game Pocket.
population=1234567
    Orra has 1.2M people. | Orra has over a million people. | Orra has under [a million] people.
battery=10 hours
    The battery lasts [over 10 hours]. | The battery lasts over 8 hours.
floors=12; rooms=80
    Orra has 12 floors and [12 restaurants]. | Orra has [80 conference halls].
sales January=40; sales February=60
    Orra had sales of [40] in February. | Orra had sales of 40 in January.
start=2024-03-04; end=2024-03-09
    Orra ran from Monday 4 to Saturday 9 March 2024. | Orra ran from the fourth to the ninth of March 2024.
opens=09:00; closes=17:00
    Orra is open from nine to five.
share=three quarters
    The share is 75%. | The share is three quarters. | The share is [25%].
=欧拉; 员工=10000
    欧拉有一万名员工。 | 欧拉有[三]名员工。
status=Available. Released 2023, October 23
    Orra was released in October 2023.
=Orra Kettle Pro; colour=red
    The Orra Kettle is red.
"""


def cases():
    for block in re.split(r"\n(?! )", SAME_VALUE.strip()):
        data, *lines = block.split("\n    ")
        cells = dict(cell.split("=") for cell in data.split("; "))
        name = cells.pop("", "Orra")
        example = Example("1", tuple(Triple(name, *cell) for cell in cells.items()))
        for text in " | ".join(lines).split(" | "):
            yield pytest.param(example, text.replace("¶", "\n").replace("¦", "|"), id=text)


@pytest.mark.parametrize(("example", "marked"), list(cases()))
def test_only_wrong_values_are_errors(example, marked):
    text = re.sub(r"[][]", "", marked)
    wrong = [(m.start() - 2 * at, m.end() - 2 * at - 2) for at, m in enumerate(re.finditer(r"(?s)\[.*?]", marked))]
    found = audit_pair(example, text)
    said = found.explain(*found.findings)
    assert all(any(error.start < end and start < error.end for error in found.errors) for start, end in wrong), said
    assert all(any(one.start < end and start < one.end for start, end in wrong) for one in found.findings), said


def test_the_address_of_a_link_is_no_claim():
    example = Example("1", (Triple("Orra", "width", "45 cm"),))
    assert not audit_pair(example, "[Orra](https://example.org/Shop/77) is 45 cm wide.[^1]").findings


@pytest.mark.parametrize(
    ("cells", "text", "omitted"),
    [
        (
            {"instance of": "statistical district of Malta", "country": "Malta"},
            "Orra is a statistical district of Malta.",
            [],
        ),
        ({"near": "Riverside Inn", "area": "riverside"}, "Orra is near Riverside Inn.", [1]),
        ({"occupancy": "75%", "price": "0", "noise": "low"}, "Orra is free, quiet and three quarters full.", []),
    ],
)
def test_a_value_in_other_words_or_inside_a_longer_one_is_not_omitted(cells, text, omitted):
    example = Example("1", tuple(Triple("Orra", *cell) for cell in cells.items()))
    assert audit_pair(example, text).omitted == omitted


PIECES = [
    *("4", "9", "0", "75", "2024", "2.125", "March", "Dezember", "half", "three", "quarters", "a", "million", "zwei"),
    *("to", "between", "and", "over", "in", "Geo", "Pocket", "Neo", "free", "cheap", "cm", "M", "**", "](a/b)", "<b>"),
    *"三万点分之百十月日年 -.,:/|$%~+>#[_\n½ßİ",
]


@given(*[st.lists(st.sampled_from(PIECES + [" "] * 20), max_size=16).map("".join)] * 2)
def test_any_findings_lie_inside_the_text(text, cell):
    cells = {"on": "Neo Geo Pocket", "share 2023": "75%", "share 2024": "4", "fee": "0", "noise": "low", "note": cell}
    found = audit_pair(Example("1", tuple(Triple("Orra", *item) for item in cells.items())), text)
    assert all(0 <= finding.start < finding.end <= len(text) for finding in found.findings)
