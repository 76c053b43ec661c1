"""Give a figure the alt text that its cell's metadata holds."""

import sys
from html import escape
from typing import Any

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"


def describe(output: dict[str, Any], alt: str) -> None:
    """Add a copy of the PNG that has an alt: JupyterLab and nbconvert read none from metadata."""
    png = output["data"]["image/png"].strip()
    details = output["metadata"].setdefault("image/png", {})
    size = "".join(f' {side}="{details[side]}"' for side in ("width", "height") if side in details)
    details["alt"] = alt
    image = f'<img alt="{escape(alt)}"{size} src="data:image/png;base64,{png}">'
    output["data"]["text/markdown"] = image


def describe_new_figures() -> None:
    """Keep the alt text when a cell is run again. JupyterLab sends its metadata with the code."""
    shell: Any = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None

    def add_alt(message: dict[str, Any]) -> dict[str, Any]:
        alt, data = (
            shell.parent_header.get("metadata", {}).get("alt"),
            message["content"].get("data"),
        )
        if isinstance(alt, str) and data and "image/png" in data and WIDGET_VIEW not in data:
            describe(message["content"], alt)
        return message

    if hasattr(getattr(shell, "display_pub", None), "register_hook"):
        shell.display_pub.register_hook(add_alt)
