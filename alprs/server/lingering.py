"""Keeping a connection open until its client has heard an early refusal."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass

from starlette.types import ASGIApp, Message, Receive, Scope, Send

LINGER_SECONDS = 10


@dataclass(frozen=True)
class LingeringClose:
    """Sends a reply at once, but ends it only when the rest of the upload has been discarded.

    Many clients read nothing until they have sent everything. Had the connection been closed
    by then, they would see a reset instead of the cause.
    """

    app: ASGIApp

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        uploading = scope.get("method") == "POST"

        async def watched_receive() -> Message:
            nonlocal uploading
            message = await receive()
            uploading = message.get("more_body", False)
            return message

        async def lingering_send(message: Message) -> None:
            is_last = message["type"] == "http.response.body" and not message.get("more_body")
            if is_last and uploading:
                await send({**message, "more_body": True})
                with suppress(TimeoutError):
                    async with asyncio.timeout(LINGER_SECONDS):
                        while uploading:
                            await watched_receive()
                message = {"type": "http.response.body"}
            await send(message)

        await self.app(scope, watched_receive, lingering_send)
