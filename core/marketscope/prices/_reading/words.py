"""What a column's name says it holds, in the commoner languages."""

import re
import unicodedata

_OPEN = "open opening eroffnung eroffn erster ouverture apertura abertura otwarcie"
# Of several, the first is taken.
_TRADED = "volume volumen wolumen объем 成交量 出来高 거래량 vol trades umsatz turnover"
_WORDS = {
    "date": "date dates datum data fecha tarih dato paivamaara day tag jour dia timestamp datetime "
    "caldt period month year week дата 日期 日付 날짜 일자 年月日",
    "time": "time zeit uhrzeit heure hora ora czas unix epoch время 时间",
    "name": "ticker symbol permno isin cusip sedol ric tic gvkey id code name security instrument "
    "stock asset company wkn тикер",
    "adjusted": "adj adjusted adjclose adjustedclose ajustado ajuste bereinigt bereinigter "
    "調整後終値",
    "close": "close closing closeprice schluss schlusskurs cloture cierre fechamento fecho "
    "chiusura zamkniecie slot slotkoers slutkurs stangning kapanis settle settlement prccd "
    "закрытие закрытия 收盘 收盘价 收盤 收盤價 終値 종가",
    "last": "last ltp zuletzt letzter dernier ultimo ostatnio laatste senaste simdi",
    "price": "price prices prc px nav kurs preis cours prix precio preco prezzo koers cena fiyat "
    "цена курс 价格",
    "value": "value level wert valeur valor mid",
    "return": "return returns ret rets logret logreturn logreturns rendite renditen rendement "
    "retorno rentabilidad rendimento доходность 收益率",
    "range": f"{_OPEN} high low hoch tief haut bas maximo minimo maxima minima massimo najwyzszy "
    "najnizszy",
    "volume": f"{_TRADED} openint dividend dividends split splits",
    "holding": "units held holding holdings qty quantity shares anteile bestand",
    "quote": "bid ask offer geld brief",
    "other": "prev previous prior vortag change chg pct var diff vwap factor count cap earnings",
    "cost": "cost purchase paid strike target",
    "log": "log ln logret logreturn logreturns logarithmic",
    "percent": "% pct percent prozent",
}


def _split(name: str, word: str = r"[^\W\d_]+|%") -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?i:(?<=^bid)|(?<=^ask))(?=\w{3})", " ", name[:200])
    letters = unicodedata.normalize("NFKD", spaced.casefold().replace("ı", "i"))
    return re.findall(word, "".join(c for c in letters if not unicodedata.combining(c)))


_SETS = {role: frozenset(_split(words)) for role, words in _WORDS.items()}
_KNOWN = frozenset(_split("unit share per fund usd eur gbp")).union(*_SETS.values())
_OPENS, _VOLUMES = frozenset(_split(_OPEN)), _split(_TRADED)
_LETTERS = {"o": "open", "h": "high", "l": "low", "c": "close", "v": "volume", "t": "time"}


def spelt_out(names: list[str]) -> list[str]:
    """In a short header with o, h, l and c, those are a bar's; among many they are tickers."""
    split = [_split(name) or [""] for name in names[:20]]
    if len(names) >= 20 or not set("ohlc") <= {words[-1] for words in split}:
        return names
    return [" ".join(_LETTERS.get(word, word) for word in words) for words in split]


def roles(name: str) -> set[str]:
    """The kinds of word in a name."""
    words = _split(name)
    return {role for role, known in _SETS.items() if not known.isdisjoint(words)}


def only_known_words(name: str) -> bool:
    """True of "Close/Last", but not of "Gold price", which names one series among others."""
    words = _split(name)
    return bool(words) and _KNOWN.issuperset(words)


def own_words(name: str) -> tuple[str, ...]:
    """What "AAPL.Close" and "AAPL.Volume" share. Short words stay, as LN and PX are tickers."""
    return tuple(word for word in _split(name, r"[^\W_]+") if word not in _KNOWN or len(word) < 3)


def names_open(name: str) -> bool:
    return not _OPENS.isdisjoint(_split(name))


def volume_rank(name: str) -> int:
    """0 unless the name is that of a volume; the lower, the surer. "Implied vol" is none."""
    words = _split(name)
    others = roles(" ".join({*words} - {"px"})) - {"volume", "adjusted", "holding"}
    barred = others or not {"implied", "iv"}.isdisjoint(words)
    return 0 if barred else next((i for i, word in enumerate(_VOLUMES, 1) if word in words), 0)
