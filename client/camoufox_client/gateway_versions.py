"""The versions of the gateway and of its driver that agree with Camoufox's builds.

Camoufox refuses any message with a field that it does not know, and the gateway takes the newest
playwright-core. That sends `isMobile` from 1.61 on, and `userGesture` with every script from 1.66
on. Camoufox's own launcher, camoufox-js 0.12, also asks for a version below 1.61.
"""

GATEWAY = "1.17.0"
PLAYWRIGHT = "1.60.0"
PACKAGES = (f"@askjo/camofox-browser@{GATEWAY}", f"playwright-core@{PLAYWRIGHT}")
# For the folder that holds them.
NAME = f"gateway-{GATEWAY}-playwright-{PLAYWRIGHT}"
