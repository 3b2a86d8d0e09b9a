"""What counts as the same value, by exact code alone."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dsg.auditing.evidence import Evidence
from dsg.auditing.facts import facts_of
from dsg.data import Example, Triple
from dsg.text.words import overlap

# The data, as `field=value; ...`, and below it texts parted by `|`, where ¶ is a new line and ¦ a table's bar.
# The subject is Orra, unless a field without a name gives another. The words in square brackets are wrong.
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
    ### Key Features¶1. **Width**: 45 cm¶2. **Colour**: red | **1.** Width: 45 cm¶**2.** Colour: red
width=45 cm; height=90 cm
    ¦ Attribute ¦ Value ¦¶¦---¦---¦¶¦ Width ¦ 45 cm ¦¶¦ Height ¦ 90 cm ¦
opens=17:30
    Orra opens at **5:30** pm. | Orra opens at **[5:30** am].
revenue 2023=$4 million; revenue 2024=$6 million
    Revenue rose from $4 million in 2023 to $6 million in 2024. | In 2024, revenue rose from $4 million.
    Revenue rose from $4 million to $6 million in 2024. | Revenue was $6 million, up from 2023.
    2023 revenue: $4M
    Revenue in 2023 and 2024 was $4 million and $6 million, respectively.
q1_sales=310; q2_sales=450
    Orra had sales of 310 in Q1 and 450 in Q2.
population2010=5100; population2020=6200
    Orra had a population of 6,200 in 2020.
start date=2024-03-04; end date=2024-03-09
    Orra ran from 4 to 9 March 2024. | Orra ran March 4-9, 2024. | Orra ran 4–9 March 2024.
    Orra ran between 4 and 9 March 2024. | Orra ran from the 4th to the 9th of March, 2024.
    Orra ran from March 4 to 9, 2024. | Orra ran Mar. 4th through 9th. | Orra ran from March 4 to March 9, 2024.
    Orra ran from [5] to 9 March 2024. | Orra ran March 4-[10, 2024].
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


# The ends of texts that start with `Orra has`. A figure in «» is certainly wrong, and one after ? is only unbacked.
CERTAINTY = """
price=$14 per month
    $14 «per year» | $14/mo | $14 a month | $14 monthly | $14 «annually» | $14«/yr» | ?$168 a year
    $14 per user «per year» | $14 | $14 a year ago
monthly_price_usd=14
    $14 «per year» | $14 a month | «€14» a month
price per night=€80
    €80 a night | €80 per day | €80 «a week»
rent_pcm=£900
    £900 «pw» | £900 per month
rate_gbp_hr=35
    £35 an hour | £35 «a day»
dose=50 µg
    «50 mg» | 50 mcg | 50 μg | 50 micrograms | 0.05 mg | 50ug
power=5 mW
    «5 MW» | 5 milliwatts | 0.005 W | 5 mw
Power (MW)=5
    «5 mW» | 5 megawatts | 5,000 kW
glucose=90 mg/dL
    «90 mg/L» | 0.9 g/L | «90 mmol/L» | 90 milligrams per decilitre
nitrate_mg_l=38
    38 mg/L | «38 µg/L» | 38 mg per litre
speed=100 Mbps
    «100 MB/s» | 12.5 MB/s | 100 Mbit/s | «100 Gbps» | 0.1 Gbps | 100 megabits per second | 100 mbps
consumption=5.4 l/100 km
    5.4 litres per 100 km | 5.4 L/100km | «5.4 l/km»
energy=12 kWh
    «12 MWh» | «12 kW» | 12,000 Wh | 43.2 MJ
current=5 mA
    «5 A» | 5 milliamps
elevation=6,210'
    «6,210 m» | 6,210 feet | 1,893 m
height=6'1"
    6 ft 1 in | 185 cm | 6' 1"
price=£0.60
    60p | ?70p | 60 pence
revenue=₹6 crore
    ₹6 Cr | ?₹7 Cr | ₹60 million
website=https://ostrel.example/shop
    «https://ostrel.example/returns» | ostrel.example/shop/ | http://www.Ostrel.example/shop. | ostrel.example
    «ostrel.com» | «www.ostrel.example/shop2»
city=Tolm
    Tolm («https://garrow.example/book») | «555-123-4567» | «a@b.example» | Tolm [1]
email=jo_77@ostrel.example
    JO_77@ostrel.example | «jo_78@ostrel.example» | ?77 rooms
phone=555-0142-7788
    «555-7788-0142» | 555 0142 7788 | (555) 0142-7788 | 555.0142.7788 | ?7788 rooms | 55501427788 | «555 0142 7789»
phone=+44 20 7946 0958
    020 7946 0958 | +44 (0)20 7946 0958 | «020 7946 0959» | «+33 20 7946 0958» | 020 7946 0958 ?24 hours
phone=5551234
    555-1234 | «555-1243» | +1 555 1234
inception=-0340-00-00
    340 BC | 340 BCE | the 4th century BC | ?340 | ?341 BC | **340** BC | 公元前340年
born=384 BC; died=322 BC
    384–322 BC | ?384 AD
death=-0044-03-15
    15 March 44 BC | 44 BC | March 15, 44 BC
year=340
    ?340 BC
century=12
    a twelfth-century castle
employees=730
    >«730» employees | <«730» employees | >700 employees | ≥730 employees | just shy of 750 employees
    just shy of ?700 employees | «more than 730» employees | «over 730» employees | never ?more than 730 employees
capacity=200-300
    two to three hundred | between two and three hundred
人口=12600
    １２，６００人 | 12，600人
revenue_m=5.2
    $5.2 million | 5.2m | ?$5.2 billion
Debt (€m)=40
    €40 million | €40m | «$40 million» | ?€40 | 40
gbpMillions=3
    £3 million | £3m
users_k=12
    12,000 | 12k
gdp_usd_bn=1.5
    $1.5 billion
height_m=5
    ?5 million | 5 metres
price_cents=4999
    $49.99 | ?$50 | «$4999» | 4999 cents | about $50
amount_cents=4999; currency=GBP
    £49.99
is_vegan=1
    ?1 rooms
opens=10:30
    half past ten | ?half past eleven | ?a quarter to ten
opens=19:45
    a quarter to eight | quarter to 8 pm | ?quarter to 8 am
price=$38; colour=green
    green [1] and $38 [2, 3] | (1) green and (2) $38 | green (2) | $38 and open 24/7 | $38 a second time
wind_speed_ms=17
    17 m/s | «17 km/h»
date=2024-03-13
    on the 13th. | on the ?14th.
rooms=20; swings=45; days=3
    been timed ?over 45 swings | ?more than three times as many
depth_km=22; magnitude=4.1
    a tremor ?22 minutes later | «22 miles»
free_below_usd=500
    no fee ?under $500
open_rate=21%; sent=400
    ?a quarter of them
date=2024-09-20; catch=150 kg
    landed on 20 September, 150 kg in all
dividend=£96
    £96 a quarter
visitors=500000
    half a million
requests=9000
    9,000 requests a second
"""


def read(cells, text, name="Orra"):
    return Evidence(facts_of(Example("1", tuple(Triple(name, *cell) for cell in cells.items()))), text)


def faults(evidence):
    return [evidence.reading.characters(first, stop) for first, stop, *_ in evidence.reading.faults]


def cases(table):
    for block in re.split(r"\n(?! )", table.strip()):
        data, *lines = block.split("\n    ")
        cells = dict(cell.split("=") for cell in data.split("; "))
        name = cells.pop("", "Orra")
        for text in " | ".join(lines).split(" | "):
            yield pytest.param(name, cells, text.replace("¶", "\n").replace("¦", "|"), id=text)


@pytest.mark.parametrize(("name", "cells", "marked"), list(cases(SAME_VALUE)))
def test_only_wrong_values_are_faults(name, cells, marked):
    wrong = [(m.start() - 2 * at, m.end() - 2 * at - 2) for at, m in enumerate(re.finditer(r"(?s)\[.*?]", marked))]
    found = faults(read(cells, re.sub(r"[][]", "", marked), name))
    assert all(any(overlap(fault, span) for fault in found) for span in wrong), found
    assert all(any(overlap(fault, span) for span in wrong) for fault in found), found


@pytest.mark.parametrize(("name", "cells", "marked"), list(cases(CERTAINTY)))
def test_a_fault_is_certain_only_where_code_can_tell(name, cells, marked):
    evidence = read(cells, "Orra has " + re.sub("[«»?]", "", marked), name)
    assert [figure.certain for figure in evidence.unbacked] == [mark == "«" for mark in re.findall("[«?]", marked)]
    assert evidence.unbacked or evidence.reading.stated
    assert not [each for each in evidence.wrong_names if each[2] is not None]


def test_prose_backs_its_addresses_and_periods():
    cells = {"note": "We loved the place and will be back. Book at https://orra.example/b_2 or on 555-123-4567, " * 3}
    cells["note"] += "and the room is $14 per month."
    assert not read(cells, "See orra.example/b_2, call (555) 123 4567 and pay $14 a month.").unbacked
    unbacked = read(cells, "See https://orra.example/b, pay $14 a year for 123 seats.").unbacked
    assert [figure.certain for figure in unbacked] == [True, True, False]


def test_the_address_of_a_link_is_no_claim():
    assert not faults(read({"width": "45 cm"}, "[Orra](https://example.org/Shop/77) is 45 cm wide.[^1]"))


@pytest.mark.parametrize(
    ("cells", "text", "omitted"),
    [
        (
            {"instance of": "statistical district of Malta", "country": "Malta"},
            "Orra is a statistical district of Malta.",
            [],
        ),
        ({"near": "Riverside Inn", "area": "riverside"}, "Orra is near Riverside Inn.", [1]),
        ({"occupancy": "75%"}, "Orra is three quarters full.", []),
    ],
)
def test_a_value_in_other_words_or_inside_a_longer_one_is_not_omitted(cells, text, omitted):
    assert sorted(set(range(len(cells))) - read(cells, text).reading.stated) == omitted


PIECES = [
    *("4", "9", "0", "75", "2024", "2.125", "March", "Dezember", "half", "three", "quarters", "a", "million", "zwei"),
    *("to", "between", "and", "over", "in", "Geo", "Pocket", "Neo", "free", "cheap", "cm", "M", "**", "](a/b)", "<b>"),
    *("per", "month", "BC", "past", "555-0142", "www.a.com", "a@b.org", "usd", "mg", "24/7", "'", "(", ")", "]", "100"),
    *"三万点分之百十月日年 -.,:/|$%~+>#[_\n½ßİ",
]


@given(*[st.lists(st.sampled_from(PIECES + [" "] * 20), max_size=16).map("".join)] * 2)
def test_any_faults_lie_inside_the_text(text, cell):
    cells = {"on": "Neo Geo Pocket", "share 2023": "75%", "share 2024": "4", "fee": "0", "noise": "low", "note": cell}
    evidence = read(cells | {cell: "4", "phone": "555-0142"}, text)
    assert all(0 <= start < end <= len(text) for start, end in faults(evidence))
    assert all(0 <= figure.first < figure.stop <= len(evidence.words) for figure in evidence.figures)
