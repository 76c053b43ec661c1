"""Markdown and LaTeX as HTML that needs no script. This also runs in the reader's browser."""

import html

import mistune


def to_mathml(latex: str, display: str = "inline") -> str:
    from latex2mathml.converter import convert  # a notebook never needs it

    try:
        # The converter would let a tag through inside \text.
        return str(convert(latex.replace("<", r"\lt "), display=display))
    except Exception:  # it is not LaTeX, and the converter's errors have no common class
        return html.escape(f"${latex}$")


class MathML(mistune.HTMLRenderer):
    """Like its parent, this escapes any HTML in the text, unless given `escape=False`."""

    def inline_math(self, text: str) -> str:
        return to_mathml(text)

    def block_math(self, text: str) -> str:
        return to_mathml(text, "block")


def to_html(markdown: str, renderer: mistune.HTMLRenderer | None = None) -> str:
    """Without a renderer, any HTML in the text is escaped, and formulas are left for MathJax."""
    render = mistune.create_markdown(renderer=renderer or "html", plugins=["math", "table"])
    return str(render(markdown))
