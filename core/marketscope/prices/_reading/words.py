"""What a column's name says it holds, in the commoner languages."""

import re
import unicodedata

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
    "range": "open opening high low eroffnung eroffn erster hoch tief ouverture haut bas apertura "
    "abertura maximo minimo maxima minima massimo otwarcie najwyzszy najnizszy",
    "volume": "volume vol volumen wolumen umsatz turnover trades openint "
    "dividend dividends split splits объем 成交量 出来高 거래량",
    "holding": "units held holding holdings qty quantity shares anteile bestand",
    "quote": "bid ask offer geld brief",
    "other": "prev previous prior vortag change chg pct var diff vwap factor count cap earnings",
    "cost": "cost purchase paid strike target",
    "log": "log ln logret logreturn logreturns logarithmic",
    "percent": "% pct percent prozent",
}


def _split(name: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?i:(?<=^bid)|(?<=^ask))(?=\w{3})", " ", name[:200])
    letters = unicodedata.normalize("NFKD", spaced.casefold().replace("ı", "i"))
    return re.findall(r"[^\W\d_]+|%", "".join(c for c in letters if not unicodedata.combining(c)))


_SETS = {role: frozenset(_split(words)) for role, words in _WORDS.items()}
_KNOWN = frozenset(_split("unit share per fund usd eur gbp")).union(*_SETS.values())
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
