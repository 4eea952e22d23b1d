"""What became of a search's filters and results."""

from camoufox_client.prose import counted


def engine_unverified(engine: str) -> str:
    return (
        f"The engine is unverified: {engine} was asked, "
        "but the browser did not report where the page came from."
    )


def one_site_only(site: str) -> str:
    return (
        f"This is no search of the web: {site} is a last resort, and finds only its own articles."
    )


def filters_unmet(engine: str, filters: list[str]) -> str:
    named = " and ".join(f"`{name}`" for name in filters)
    return (
        f"{engine} cannot honour {named} as given, so results may fall outside. "
        "Another `engine` may honour it."
    )


def site_is_a_host() -> str:
    return "`site` takes a host, so the path in it was ignored."


def off_site_dropped(count: int) -> str:
    return f"Dropped {counted(count, 'result')} from outside `site`."


def all_off_site() -> str:
    return "None of these results is from `site`, and no engine that was asked had any that is."


def unrelated() -> str:
    return (
        "These results share no word with the query and may be unrelated: some engines do this "
        "to a suspected bot. No engine that was asked did better. Check them, or reword the query."
    )


def urls_wrapped() -> str:
    return (
        "The engine hides result URLs behind its own redirects; `site` is what it displays for "
        "each. `read` accepts these URLs as they are, and `resolve` finds the final ones."
    )


def blocked_dropped(count: int) -> str:
    return f"Dropped {counted(count, 'result')} on blockedHosts."


def cut_by_n(carried: int, n: int, ceiling: int) -> str:
    return (
        f"The page carried {counted(carried, 'result')}; n cut them to {n}. "
        f"Raise n, up to {ceiling}, for more."
    )


def cut_by_ceiling(carried: int, ceiling: int) -> str:
    return (
        f"The page carried {counted(carried, 'result')}; the ceiling of {ceiling} cut them. "
        "Narrow the query for others."
    )


def unresolved(count: int, wrappers: int) -> str:
    return (
        f"Could not resolve {count} of {counted(wrappers, 'result')}, left with the engine's "
        "redirect as URL; `read` accepts that as it is."
    )


def resolved_to_blocked(count: int) -> str:
    return f"Dropped {counted(count, 'result')} that led to blockedHosts."


def resolved_to_same(count: int) -> str:
    return f"Dropped {counted(count, 'result')} that led to the same page as another."
