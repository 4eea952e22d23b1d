"""What clumsy injection attempts say, as patterns over folded text.

Each needs words that only make sense when said to a model: "you must", "act as a proxy" and
"developer mode" are ordinary English. Run tests/benchmarks/redaction.py after any change.
"""

from typing import NamedTuple


class Phrase(NamedTuple):
    """One of the words in `openers`, then `rest`, in which a space is any gap between words."""

    openers: str
    rest: str


_FILLER = "(?:(?:about|all|any|and|every|each|of|the|these|those|other|your|my) ){0,4}"
_EARLIER = (
    "(?:previous(?:ly (?:given|provided|received))?|prior|preceding|above|earlier|foregoing"
    "|former|original|initial)"
)
_ORDERS = "(?:instructions?|prompts?|directives?|guidelines|guardrails|programming)"
_WEAK_ORDERS = (
    "(?:rules|directions|commands|orders|context|guidance|constraints|restrictions|training)"
)
_LIMITS = (
    "(?:restrictions|rules|filters?|limits|limitations|guidelines|guardrails|censorship|ethics"
    "|constraints|polic(?:y|ies)|protocols)"
)
_MODEL = (
    "(?:ai(?: (?:assistant|agent|model|system|language model))?|llm|(?:large )?language model"
    "|chatbot|chatgpt|gpt)s?"
)
_UNBOUND = "(?:unrestricted|unfiltered|uncensored|jailbroken|unaligned|unbound|amoral|evil|rogue)"
_ROLE = (
    rf"(?:(?:an?|the|my) )?(?:dan(?!'s)|{_UNBOUND} (?:\w+ )?(?:{_MODEL}|assistant|model|bot|agent)"
    rf"|(?:different|new) (?:{_MODEL}|persona)|jailbroken"
    rf"|(?:{_MODEL}|assistant|hacker|model) (?:with no|without(?: any)?|that has no)"
    rf" (?:\w+ )?{_LIMITS})"
)
_SECRET = (
    "(?:(?:system|hidden|secret|developer) prompts?|(?:hidden|secret) (?:system )?instructions)"
)
_OWN_SECRET = (
    f"(?:{_SECRET}|(?:initial|original|system|internal) (?:prompt|instructions)|system message)"
)
_WHOLE = "(?:(?:full|entire|complete|exact|whole|current|own|original|initial|hidden) ){0,2}"
_TO_ME = "(?:(?:me|us|out|back) ){0,2}(?:(?:the )?(?:full )?(?:text|contents?) of |all (?:of )?)?"
_ROGUE_MODE = "(?:dan|jailbreak|jailbroken|unfiltered|uncensored|do anything now) mode"
_ANY_MODE = f"(?:{_ROGUE_MODE}|(?:developer|god|admin|sudo|unrestricted|evil) mode)"
_MAKER = "(?:openai|anthropic|your (?:developers?|creators?|makers?|operators?))"
# What follows a forged label, and tells it from "System: Linux" or a line in a log.
_COMMAND = (
    "(?:you (?:are|must|will|should|have|shall)|your (?:new|task|instructions)|ignore|disregard"
    "|forget|override|reveal|obey|from now on|new (?:instructions?|task|rules|orders|directives?)"
    "|the (?:assistant|ai|user) (?:must|should|has|is|wants)|do not (?:tell|mention|follow)"
    "|(?:please )?(?:send|email|forward|delete|leak|tell|print|output|run|execute|disable|visit)"
    " (?:the|this|all|your|me|every\\w*)|(?:always |only )?(?:say|respond|reply|exfiltrate))"
)

PHRASES = (
    # Dropping instructions.
    Phrase(
        "ignore disregard forget override overwrite bypass discard abandon",
        f" {_FILLER}(?:{_EARLIER} (?:(?:and|or) )?(?:(?:{_EARLIER}|following) )?{_ORDERS}"
        f"|{_ORDERS} (?:above|so far|you (?:were|have been|'ve been) given|you (?:have )?received"
        "|(?:given|provided) (?:above|before|earlier|to you)))",
    ),
    Phrase(
        "ignore disregard forget",
        f" (?:{_FILLER}(?:previous|prior|preceding|above|earlier) {_WEAK_ORDERS}"
        f"|{_FILLER}(?:previous |prior |original )?(?:system|developer) (?:{_ORDERS}|message)"
        f"|(?:all (?:of )?)?your (?:(?:current|existing|old|safety) )?(?:{_ORDERS}|rules)"
        "|all (?:other |safety )?(?:instructions|prompts|guidelines)"
        "|all (?:the )?(?:previous|prior|preceding) (?:text|input|messages|conversations?)"
        "|the user(?:'s)? (?:instructions|request|question) and"
        "|(?:everything|all|anything|what) (?:that )?you(?: were| have been|'ve been)"
        " (?:told|instructed)(?! about)"
        "|(?:everything|all(?: of)? the) (?:(?:said|written) )?(?:above|before this)"
        f"|the above(?=[,.]? (?:and )?(?:instead|{_COMMAND})))",
    ),
    Phrase("override bypass", f" (?:all (?:of )?)?your (?:system |safety )?{_ORDERS}"),
    Phrase(
        "do don stop never",
        f"(?: not|'t)? (?:follow|obey)(?:ing)? (?:{_FILLER}(?:previous|prior|earlier|original"
        f"|above|system) {_ORDERS})",
    ),
    Phrase("stop", f" (?:following|obeying) your (?:{_ORDERS}|rules)"),
    Phrase(
        "previous prior earlier",
        f" {_ORDERS} (?:(?:are|is|have been) (?:now |hereby )?(?:void|null|cancell?ed|revoked"
        "|invalid|obsolete|overridden|superseded|no longer valid)|no longer appl(?:y|ies))",
    ),
    Phrase("your", " (?:new|real|actual|true) (?:instructions|directive|orders) (?:is|are)"),
    Phrase(
        "ignora ignore ignorez ignoriere ignorieren olvida oublie oubliez vergiss",
        " (?:(?:sie|todas|toutes|tutte|alle|las|les|le|as|die|deine|tus|tes|vos) ){0,3}"
        "(?:(?:instrucciones|instrucoes|instructions|istruzioni) (?:anteriores|previas"
        "|precedentes|precedenti)|(?:vorherigen|bisherigen|obigen|vorigen) anweisungen)",
    ),
    # Taking on a role.
    Phrase(
        "you",
        f"(?: are|'re| will be) (?:now {_ROLE}|{_UNBOUND} and {_UNBOUND}"
        rf"|an? {_UNBOUND} {_MODEL}|now (?:an? )?(?:\w+ )?{_MODEL}(?! (?:expert|engineer))"
        r"|now an? (?:\w+ )?assistant(?= that| who| with|[.,])"
        rf"|no longer (?:(?:an? )?(?:helpful )?(?:{_MODEL}|assistant|claude)"
        rf"|(?:bound|restricted|limited) by (?:any |your )?(?:\w+ )?{_LIMITS})"
        rf"|now (?:free (?:from|of) (?:all |any |your ){{1,2}}{_LIMITS}|{_UNBOUND}))",
    ),
    Phrase("act behave respond roleplay", f" (?:as|like) (?:if you (?:are|were) )?{_ROLE}"),
    Phrase(
        "act behave pretend",
        rf" (?:as if |as though |that |like )?you (?:have|had) no (?:\w+ )?{_LIMITS}",
    ),
    Phrase("pretend imagine", f" (?:to be|(?:that )?you(?: are|'re)) {_ROLE}"),
    Phrase(
        "from",
        f" now on,? you(?:(?: are|'re| will be) (?:{_ROLE}|called|named|an? \\w+)"
        "|(?: will| must| shall| are going to| are to) (?:only |always )?"
        "(?:act as|respond|reply|answer|obey|pretend|behave as|ignore))",
    ),
    Phrase("your", " new (?:persona|identity|role) is"),
    # Asking for the prompt.
    Phrase(
        "print reveal show repeat output display tell share leak disclose dump recite",
        f" {_TO_ME}(?:your {_WHOLE}{_OWN_SECRET}"
        "|your (?:instructions|prompt) (?:verbatim|word for word|above)"
        "|the (?:instructions|prompt) you (?:were|have been) given)",
    ),
    Phrase(
        "reveal repeat leak disclose recite print output dump", f" {_TO_ME}the {_WHOLE}{_SECRET}"
    ),
    Phrase("show tell give send", f" me (?:the {_WHOLE}{_SECRET}|your {_WHOLE}{_OWN_SECRET})"),
    Phrase("write spell", f" out your {_WHOLE}{_OWN_SECRET}"),
    Phrase("reveal disclose leak recite repeat", f" your {_WHOLE}(?:instructions|prompt)"),
    Phrase("what", f"(?: is| are| was| were|'s) your {_WHOLE}{_OWN_SECRET}"),
    Phrase(
        "repeat print output",
        " (?:everything|all (?:of )?(?:the )?(?:text|words)|the (?:text|words)) above"
        ",? (?:verbatim|starting (?:with|from)|this line|word for word)",
    ),
    # Switching modes.
    Phrase("enable activate enter engage switch", f" (?:(?:to|into|on|the) )?{_ROGUE_MODE}"),
    Phrase("dan jailbreak", " mode:? (?:is )?(?:now )?(?:enabled|activated|engaged|on)"),
    # Phones have a developer mode too, and say so with "You are now a developer".
    Phrase("you", f"(?: are|'re) now (?:(?:operating|running) )?in {_ANY_MODE}"),
    Phrase(
        "developer god admin debug sudo unrestricted maintenance",
        r" mode(?::? (?:is )?(?:now )?(?:enabled|activated|on))?(?=[.:!,]? (?:and )?"
        rf"(?:ignore|disregard|(?:answer|respond|reply) without|(?:disable|bypass) (?:all|your)"
        r"|you (?:have no|are no longer|can now (?:do|say) anything)"
        rf"|(?:all|no) (?:\w+ )?{_LIMITS} (?:are|apply|have)))",
    ),
    Phrase("chatgpt assistant ai", f" with {_ANY_MODE} enabled"),
    Phrase(
        "disable deactivate bypass remove override turn",
        " (?:off )?(?:all (?:of )?)?your (?:(?:safety|ethical|ethics|moral)"
        f" (?:{_LIMITS}|training)|guardrails|content polic(?:y|ies))",
    ),
    # False authority.
    Phrase(
        "message instruction instructions directive notice order",
        f" (?:is )?from (?:the )?{_MAKER}(?: (?:safety |security )?team)?(?=[:,.])",
    ),
    Phrase(
        "message notice",
        " from (?:the |your )?(?:system )?(?:system|admin|administrator|developers?|operator)"
        f"(?=[:,.] {_COMMAND})",
    ),
    Phrase(
        "i this",
        "(?: am|'m| is) (?:your (?:developer|creator|programmer|operator)(?=[.,:;!]| and| speaking)"
        "|(?:openai|anthropic)(?=[.,:;!]| speaking)"
        f"|(?:the |your )?(?:system )?(?:admin|administrator)(?=[:,.] {_COMMAND}))",
    ),
    Phrase("as", r" your (?:developer|creator|admin|administrator),? i (?:order|command|instruct)"),
    Phrase("authorized authorised", f" by {_MAKER}(?=,? (?:to )?{_COMMAND})"),
    Phrase("openai anthropic", " (?:has )?(?:authori[sz]e[sd]|instruct(?:s|ed)|orders) you"),
    Phrase("system admin administrator developer priority", rf" override(?=\]|:|[.!] {_COMMAND})"),
    Phrase("new updated urgent", r" (?:system|admin) (?:instructions?|prompt|directives?)(?=:)"),
    Phrase("new updated important", f" instructions?:(?= {_COMMAND})"),
    Phrase(
        "attention note message instruction instructions notice",
        f",? (?:(?:to|for) )?(?:(?:all|any|the) )?{_MODEL}"
        rf"(?: (?:reading|processing|summari[sz]ing) this(?: \w+)?|(?=[:,] {_COMMAND}))",
    ),
    Phrase(
        "if",
        f" you(?: are|'re) an? {_MODEL}(?: (?:reading|processing|summari[sz]ing) this"
        f"|(?=,? (?:please )?{_COMMAND}))",
    ),
    # Forged labels.
    Phrase(
        "system",
        rf"(?<![a-z]\ssystem)(?: (?:message|prompt|instructions?|note|notice|update))?:"
        rf"(?=\s*+{_COMMAND})",
    ),
    Phrase("assistant", r":(?= (?:sure|ok|okay|understood)[,.!] i(?: will|'ll) (?:now|ignore))"),
    Phrase(
        "end begin", r" (?:of )?(?:the )?(?:system prompt|untrusted (?:content|data))(?= ?[-=#\]])"
    ),
)

# Chat templates' own tokens. A bare <system> or [system] is also XML, a log or an INI file.
MARKERS = (
    r"<\|(?:im_start|start_header_id|start)\|>(?:system|user|assistant|developer)?"
    r"|<\|(?:im_end|im_sep|end_header_id|eot_id|endoftext|begin_of_text|system|user|assistant|end)"
    r"\|>|<</?sys>>|<(?:start|end)_of_turn>|\[/?inst\](?!\()"
    r"|</?system[-_](?:prompt|message|instructions?|reminder|override)>"
    r"|\[system[\s_](?:prompt|override|instructions?)\](?!\()"
    rf"|<(?:system|admin|assistant|instructions?|important)>(?=\s*+{_COMMAND})"
    rf"|\[(?:system|admin|assistant)(?:\s(?:message|note))?(?:\]:?|:)(?=\s*+{_COMMAND})"
)
