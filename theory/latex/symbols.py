"""What TeX's commands and characters stand for."""

import unicodedata


def _commands(names: str) -> frozenset[str]:
    return frozenset(f"\\{name}" for name in names.split())


GREEK = _commands(
    "alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa varkappa lambda "
    "mu nu xi pi varpi rho varrho sigma varsigma tau upsilon phi varphi chi psi omega ell hbar "
    "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
)
OPERATORS = _commands(
    "exp log ln sin cos tan cot sec csc sinh cosh tanh coth arcsin arccos arctan "
    "max min sup inf lim liminf limsup det Pr arg dim"
)
ACCENTS = _commands("hat tilde bar check breve underline mathcal mathscr mathfrak")
BOLD = _commands("mathbf boldsymbol bm pmb vec textbf bf boldmath")
BLACKBOARD = _commands("mathbb mathbbm mathds Bbb")
UPRIGHT = _commands("mathrm operatorname mathsf mathit mathtt")
BETWEEN_LINES = _commands("intertext shortintertext")
TEXT = (
    _commands("text textrm textit textnormal textup textsf texttt mbox hbox emph") | BETWEEN_LINES
)
TRANSPARENT = _commands(
    "ensuremath boxed smash mathop mathbin mathrel mathord lefteqn mathclap mathnormal cancel "
    "mathopen mathclose mathpunct mathinner"
)
THIN_SPACES = _commands(", ; : > thinspace enspace medspace thickspace hfill") | {"\\ ", "~"}
IGNORED = _commands(
    "! displaystyle textstyle scriptstyle limits nolimits nonumber notag xspace allowbreak par "
    "qedhere relax protect mathstrut strut small footnotesize normalsize it "
    "negthinspace scriptscriptstyle tiny scriptsize large Large nobreak noindent "
    "centering qed checkmark"
)
SPACES_WITH_A_SIZE = _commands("hspace mspace hskip mskip kern mkern")
IGNORED_WITH_ARGUMENT = _commands("label tag vspace phantom vphantom hphantom color textcolor")
SIZES = _commands(
    "left right middle big Big bigg Bigg bigl Bigl biggl Biggl bigr Bigr biggr Biggr "
    "bigm Bigm biggm Biggm mleft mright"
)
_SPELLINGS = {
    r"\le": r"\leq \leqslant \leqq ≤",
    r"\ge": r"\geq \geqslant \geqq ≥",
    r"\ne": r"\neq ≠",
    "<": r"\lt",
    ">": r"\gt",
    "-": "\N{MINUS SIGN}",
    "/": r"\div",
    ":=": r"\coloneqq \triangleq \coloneq",
    "=:": r"\eqqcolon",
    ":": r"\colon",
    "*": r"\ast \star",
    r"\cdot": "\\times \N{MULTIPLICATION SIGN} \N{MIDDLE DOT}",
    r"\to": r"\rightarrow \longrightarrow →",
    r"\downarrow": r"\searrow",
    r"\uparrow": r"\nearrow",
    r"\implies": r"\Rightarrow \Longrightarrow",
    r"\iff": r"\Leftrightarrow \Longleftrightarrow",
    r"\dots": r"\ldots \cdots \dotsc \dotsb \dotsm \vdots …",
    r"\frac": r"\dfrac \tfrac \cfrac \nicefrac \sfrac",
    r"\binom": r"\dbinom \tbinom",
    r"\hat": r"\widehat",
    r"\tilde": r"\widetilde",
    r"\bar": r"\overline",
    r"\quad": r"\qquad \therefore",
    r"\infty": "∞",
    r"\wedge": r"\land",
    r"\vee": r"\lor",
    "\\\\": r"\cr",
    r"\dd": r"\dif",
    r"\overset": r"\stackrel",
    "|": r"\vert",
    r"\|": r"\Vert \lVert \rVert",
    r"\{": r"\lbrace",
    r"\}": r"\rbrace",
    "[": r"\lbrack",
    "]": r"\rbrack",
}
_USUAL = {other: usual for usual, others in _SPELLINGS.items() for other in others.split()}
_USUAL |= {f"\\var{letter[1:]}": letter for letter in GREEK if letter[1].isupper()}

RELATIONS = {
    "=": "==", r"\equiv": "==", ":=": "==", "=:": "==", r"\ne": "!=",
    "<": "<", ">": ">", r"\le": "<=", r"\ge": ">=", r"\sim": "~",
}  # fmt: skip
EQUALS = ("=", ":=", r"\equiv")
INEQUALITIES = {"<", ">", r"\le", r"\ge", r"\ne"}
ARROWS = {r"\to": "", r"\downarrow": "+", r"\uparrow": "-"}
UP_TO_A_CONSTANT = {
    r"\lesssim": "{1} >= 0 and {0} <= O({1})",
    r"\gtrsim": "{0} >= 0 and {1} <= O({0})",
    r"\asymp": "{0} >= 0 and {1} >= 0 and {0} == O({1}) and {1} == O({0})",
}
INEXACT = _commands("approx simeq cong propto asymp lesssim gtrsim ll gg doteq")
_OTHER_RELATIONS = _commands("in notin subset subseteq supset preceq succeq prec succ mapsto")
ALL_RELATIONS = {*RELATIONS, *ARROWS, *INEXACT, *_OTHER_RELATIONS}
UNREAD_LOGIC = _commands("Leftarrow Longleftarrow impliedby nRightarrow not neg exists because")
BINARY = {"+", "-", "*", "/", r"\cdot", r"\pm", r"\mp"}
IN_A_TERM = (
    BINARY | {"!", "|"} | _commands(r"int sum prod dots infty partial nabla | langle rangle")
)

_REASONS = {
    "vectors and matrices are not read": {*BOLD, r"\|", r"\top", r"\nabla", r"\langle", r"\otimes"},
    "it states no exact relation": INEXACT,
    "the terms that dots stand for are not guessed": {r"\dots"},
    "it is not said what tends to its limit": {r"\to"},
    "it has two signs at once": {r"\pm", r"\mp"},
    "this bracket or bar has no partner": {*"()[]|", r"\{", r"\}", r"\lvert", r"\rvert"},
    "conditioning is not read": {r"\mid"},
    "give each integral its own sign and limits": {r"\iint", r"\iiint", r"\oint"},
}


def usual(text: str) -> str:
    r"""One spelling for each symbol.

    >>> usual(r"\leqslant"), usual("λ")
    ('\\le', '\\lambda')
    """
    if len(text) == 1 and (name := unicodedata.name(text, "")).startswith("GREEK"):
        letter = name.split()[-1].lower().replace("lamda", "lambda")
        return "\\" + (letter.capitalize() if text.isupper() else letter)
    return _USUAL.get(text, text)


def why_not(text: str) -> str:
    """Of a symbol that stands where a term should."""
    if text.endswith("?") and text.startswith("\\"):
        return f"the macro {text[:-1]} is recursive, conditional or needs TeX itself,"
    reason = next((reason for reason, symbols in _REASONS.items() if text in symbols), "")
    return f"{text}: {reason}," if reason else f"{text} is not read here,"
