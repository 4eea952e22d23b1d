"""Passes one plain HTTP request on, and its answer back."""

import h11
import trio

from camoufox_client.wire import CamoufoxError
from camoufoxd.guard.dialer import Link, connection_failed
from camoufoxd.guard.streams import READ_SIZE, STREAM_ERRORS, Headers, HttpPeer, splice

_HOP_BY_HOP = {
    b"connection",
    b"keep-alive",
    b"proxy-authenticate",
    b"proxy-authorization",
    b"proxy-connection",
    b"te",
    b"upgrade",
}

Head = h11.Request | h11.Response | h11.InformationalResponse


def is_upgrade(request: h11.Request) -> bool:
    return dict(request.headers).get(b"upgrade", b"").lower() == b"websocket"


async def relay(
    client: HttpPeer, request: h11.Request, path: bytes, link: Link
) -> CamoufoxError | None:
    """Returns the reason if the site gave no answer to pass on."""
    site = HttpPeer(link.stream, h11.CLIENT)
    # One request per connection, so that each request's destination is checked anew.
    headers = _onward_headers(request, upgrade=is_upgrade(request), close=True)
    failure = None
    async with trio.open_nursery() as nursery:
        head = link.request(request.method, path, headers)
        nursery.start_soon(_send_request, client, site, head, nursery.cancel_scope)
        try:
            await _return_answer(client, site, link)
        except CamoufoxError as error:
            failure = error
        nursery.cancel_scope.cancel()
    if site.state.their_state is h11.SWITCHED_PROTOCOL:
        await client.stream.send_all(site.state.trailing_data[0])
        await site.stream.send_all(client.state.trailing_data[0])
        await splice(client.stream, site.stream)
    return failure


async def _send_request(
    client: HttpPeer, site: HttpPeer, head: h11.Request, exchange: trio.CancelScope
) -> None:
    event: object = head
    while isinstance(event, h11.Request | h11.Data | h11.EndOfMessage):
        try:
            await site.send(event)
        except STREAM_ERRORS:
            return  # A site may answer without reading all of an upload.
        if isinstance(event, h11.EndOfMessage):
            break
        event = await client.receive()
    # Keep listening: a client that leaves must not hold a link to a site that never answers.
    if pipelined := await client.stream.receive_some(READ_SIZE):
        client.state.receive_data(bytes(pipelined))
    else:
        exchange.cancel()


async def _return_answer(client: HttpPeer, site: HttpPeer, link: Link) -> None:
    while True:
        try:
            event = await site.receive()
        except STREAM_ERRORS as error:
            raise link.cut_by or connection_failed(link.route, error) from None
        if isinstance(event, h11.Response | h11.InformationalResponse):
            status = event.status_code
            if status == 407 and link.forwarder:
                raise link.forwarder.unauthorized()
            headers = _onward_headers(event, upgrade=status == 101, close=False)
            await client.send(type(event)(status_code=status, headers=headers, reason=event.reason))
        elif isinstance(event, h11.Data):
            await client.send(event)
        else:
            if isinstance(event, h11.EndOfMessage):
                # Without trailers, which an HTTP/1.0 client could not be sent.
                await client.send(h11.EndOfMessage())
            return


def _onward_headers(head: Head, *, upgrade: bool, close: bool) -> Headers:
    dropped = set(_HOP_BY_HOP)
    if b"transfer-encoding" in dict(head.headers):
        # With both, the next hop might find a second request where we saw a body.
        dropped.add(b"content-length")
    headers = [item for item in head.headers.raw_items() if item[0].lower() not in dropped]
    if upgrade:
        return [*headers, (b"Connection", b"Upgrade"), (b"Upgrade", b"websocket")]
    return [*headers, (b"Connection", b"close")] if close else headers
