"""`alprs regions`: the regions, with an example of each layout."""

from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from alprs.layouts import Region


def regions(
    names: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[REGION]...",
            help="Show only these regions or layout files.",
            show_default=False,
        ),
    ] = None,
) -> None:
    """List the regions that --region takes, with an example of each layout."""
    from alprs.layouts import builtin_regions, load_region

    shown = [load_region(name) for name in names or builtin_regions()]
    typer.echo("\n\n".join(map(_describe, shown)))


def _describe(region: Region) -> str:
    """A group lists its countries, and any other region its layouts."""
    import textwrap

    heading = f"{region.name}  {region.description}".rstrip()
    if region.open:
        codes = " ".join(dict.fromkeys(x.country for x in region.layouts if x.country))
        return heading + "\n" + textwrap.indent(textwrap.fill(codes), "    ")
    return "\n".join([heading, *(f"    {x.example:<18} {x.name}" for x in region.layouts)])
