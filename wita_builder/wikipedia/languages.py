"""English names of the languages that leads quote most."""

_TABLE = """af Afrikaans,am Amharic,ang Old English,ar Arabic,arc Aramaic,az Azerbaijani,be Belarusian,bg Bulgarian,
bn Bengali,bo Tibetan,br Breton,bs Bosnian,ca Catalan,cs Czech,cy Welsh,da Danish,de German,el Greek,en English,
eo Esperanto,es Spanish,et Estonian,eu Basque,fa Persian,fi Finnish,fo Faroese,fr French,fy West Frisian,ga Irish,
gd Scottish Gaelic,gl Galician,grc Ancient Greek,gu Gujarati,haw Hawaiian,he Hebrew,hi Hindi,hr Croatian,hu Hungarian,
hy Armenian,id Indonesian,is Icelandic,it Italian,ja Japanese,ka Georgian,kk Kazakh,km Khmer,kn Kannada,ko Korean,
ku Kurdish,kw Cornish,ky Kyrgyz,la Latin,lb Luxembourgish,lo Lao,lt Lithuanian,lv Latvian,mi Māori,mk Macedonian,
ml Malayalam,mn Mongolian,mr Marathi,ms Malay,mt Maltese,my Burmese,ne Nepali,nl Dutch,no Norwegian,non Old Norse,
oc Occitan,ota Ottoman Turkish,pa Punjabi,pl Polish,ps Pashto,pt Portuguese,ro Romanian,ru Russian,rus Russian,
sa Sanskrit,sco Scots,sh Serbo-Croatian,si Sinhala,sk Slovak,sl Slovene,so Somali,sq Albanian,sr Serbian,sv Swedish,
sw Swahili,syr Syriac,ta Tamil,te Telugu,tg Tajik,th Thai,tk Turkmen,tl Tagalog,tr Turkish,uk Ukrainian,ur Urdu,
uz Uzbek,vi Vietnamese,yi Yiddish,zh Chinese"""

LANGUAGE_NAMES = dict(entry.strip().split(" ", 1) for entry in _TABLE.split(","))
