"""Finds amounts of money in text."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from price_parser import Price

# Each of these means one currency. "$", "¥", "kr" and "Rs" do not.
_CODE_BY_SIGN = dict(
    pair.split("=")
    for pair in """€=EUR Euro=EUR euro=EUR euros=EUR EURO=EUR Eur=EUR eur=EUR £=GBP ₹=INR ₽=RUB
    руб=RUB Руб=RUB рублей=RUB рубля=RUB ₴=UAH грн=UAH ₸=KZT тг=KZT ₩=KRW 원=KRW 円=JPY ₺=TRY TL=TRY
    ₪=ILS ₫=VND đ=VND VNĐ=VND vnđ=VND ฿=THB บาท=THB ₦=NGN ₱=PHP zł=PLN Zł=PLN Kč=CZK Ft=HUF лв=BGN
    Rp=IDR RM=MYR KSh=KES Ksh=KES ر.س=SAR د.إ=AED ج.م=EGP R$=BRL US$=USD CA$=CAD
    AU$=AUD A$=AUD NZ$=NZD HK$=HKD S$=SGD MX$=MXN NT$=TWD""".split()
)
_SHARED_SIGNS = "kr Kr Rs lei Lei LEI Fr дин ден Dhs Tk 元 تومان ريال ریال درهم جنيه".split()
_CODES = """USD EUR GBP CHF JPY CNY CAD AUD NZD SEK NOK DKK ISK PLN CZK HUF RON BGN RUB UAH INR PKR
    BDT LKR KRW HKD SGD TWD THB VND IDR MYR BRL MXN ARS CLP COP ZAR NGN KES EGP AED SAR QAR ILS
    KWD BHD OMR JOD TND BYN KZT RSD HRK MAD MDL UYU""".split()
_THREE_DECIMALS = ("KWD", "BHD", "OMR", "JOD", "TND")
_WORDS = "|".join(map(re.escape, [*_CODE_BY_SIGN, *_CODES, *_SHARED_SIGNS]))
_SIGN = rf"(?:(?<![A-Za-z])[A-Z]{{1,3}} ?(?=\$))?[$£¥֏৳฿₠-₿￥]|(?<![^\W\d])(?:{_WORDS})(?![^\W\d])"
# These are also words, or stand before sizes, so they count only at a price's end.
_LAST_SIGN = r"(?:р|din|kn|DH)(?=\.|$)"
_WHOLE = r"\d{1,2}(?:,\d\d)+,\d{3}|\d{1,3}(?:(?:[.,'’]|(?<![$£]\d)(?<![$£]\d\d) )\d{3}(?!\d))+|\d+"
# "^" stands before cents that are raised or smaller.
_CENTS = r"[.,]?\^\(?[.,]?\d\d(?!\d)\)?|\s?[.,]\n?\d\d(?!\d)|[.,]\d{1,4}(?!\d)|[.,:][-–—]{1,2}"
_MONEY = re.compile(
    rf"(?:(?P<before>{_SIGN})\.?\s?|(?<![\d.,]))(?P<whole>{_WHOLE})(?P<cents>{_CENTS})?"
    # A sign that has a number after it belongs to that one, except in 19€99.
    rf"(?:(?: ?|\n(?=.{{1,3}}$))(?P<after>{_SIGN}|{_LAST_SIGN})"
    r"(?(before)(?!\.?\s?\d)|(?:(?<=€)\^?(?P<late_cents>\d\d)(?![\d.,])|(?!\d))))?",
    re.MULTILINE,
)
_PLAIN = re.compile(r"\d{1,15}(?:\.\d{1,20})?")
_MAX_DIGITS = 20


class Money(NamedTuple):
    amount: Decimal
    # In ISO 4217, or "" where the sign does not tell.
    currency: str
    sign: str
    start: int
    end: int

    def may_be_in(self, code: str) -> bool:
        """For a sign that several currencies share."""
        return self.sign != "$" or code.endswith("D") or code in ("MXN", "ARS", "CLP", "COP")


def money_in(text: str, *, needs_sign: bool = True) -> Iterator[Money]:
    for found in _MONEY.finditer(text):
        signs = [sign.replace(" ", "") for sign in (found["before"], found["after"]) if sign]
        if (needs_sign and not signs) or len(found["whole"]) > _MAX_DIGITS:
            continue
        codes = (sign[:3] if sign[:3] in _CODES else _CODE_BY_SIGN.get(sign) for sign in signs)
        currency = next(filter(None, codes), "")
        whole = found["whole"]
        cents = re.sub(r"\D", "", found["cents"] or found["late_cents"] or "")
        if not cents and (whole.startswith("0") or currency in _THREE_DECIMALS):
            whole, _, cents = whole.partition("," if whole.startswith("0,") else ".")
        digits = re.sub(r"\D", "", whole)
        amount = Decimal(f"{digits}.{cents}" if cents else digits)
        yield Money(amount, currency, signs[0][-1] if signs else "", found.start(), found.end())


def declared_amount(stated: str) -> Decimal | None:
    """Schema.org asks for a plain decimal, but pages also declare a price as they show it."""
    if _PLAIN.fullmatch(stated):
        # Some pages print a float, such as 19.989999999999998.
        amount = Decimal(stated)
        return round(amount, 2) if len(stated.partition(".")[2]) > 4 else amount
    amounts = {each.amount for each in money_in(stated)}
    if amounts or re.search(r"\d\s*[-–]\s*\d", stated):
        return amounts.pop() if len(amounts) == 1 else None
    return Price.fromstring(stated).amount
