"""Taking a photo out of a request, in memory and within limits."""

import asyncio
import base64
from collections.abc import AsyncGenerator, AsyncIterator, Mapping
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass, field

from fastapi import HTTPException, Request
from python_multipart.exceptions import FormParserError
from starlette.datastructures import FormData, UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import ClientDisconnect

from alprs.core.photofiles import readable_format

MAX_UPLOAD_BYTES = 32 << 20
MAX_HELD_BYTES = 16 * MAX_UPLOAD_BYTES
"""Of all photos that are arriving, waiting or being read."""
UPLOAD_SECONDS = 60.0
_MAX_BODY_BYTES = MAX_UPLOAD_BYTES + (1 << 16)  # with room for a form's other fields


@dataclass(frozen=True)
class Upload:
    encoded: bytes = field(repr=False)
    filename: str = "upload"
    fields: Mapping[str, str] = field(default_factory=dict)
    """The form's text fields."""


class Intake:
    """Lets in a bounded number of photos and bytes. Used from the event loop alone."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.pending = 0
        self._held_bytes = 0

    @asynccontextmanager
    async def receive(self, request: Request) -> AsyncIterator[Upload]:
        """The request's photo, which keeps its place until the block ends."""
        _check_size(int(request.headers.get("content-length", 0)), _MAX_BODY_BYTES)
        if self.pending >= self.capacity:
            raise busy()
        received = 0

        async def chunks() -> AsyncGenerator[bytes]:
            nonlocal received
            async for chunk in request.stream():
                received += len(chunk)
                self._held_bytes += len(chunk)
                _check_size(received, _MAX_BODY_BYTES)
                if self._held_bytes > MAX_HELD_BYTES:
                    raise busy()
                yield chunk

        self.pending += 1
        try:
            yield await _checked_upload(request, chunks())
        finally:
            self.pending -= 1
            self._held_bytes -= received


def busy(cause: str = "the server is busy") -> HTTPException:
    return HTTPException(503, f"{cause}; try again", {"Retry-After": "1"})


def _check_size(size: int, limit: int) -> None:
    if size > limit:
        raise HTTPException(413, f"the upload is above the limit of {MAX_UPLOAD_BYTES >> 20} MB")


class _MemoryFormParser(MultiPartParser):
    spool_max_size = _MAX_BODY_BYTES  # by default a file above 1 MB is written to disk


async def _checked_upload(request: Request, chunks: AsyncGenerator[bytes]) -> Upload:
    try:
        async with asyncio.timeout(UPLOAD_SECONDS), aclosing(chunks):
            if request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
                parser = _MemoryFormParser(
                    request.headers, chunks, max_fields=300, max_part_size=_MAX_BODY_BYTES
                )
                upload = _from_form(await parser.parse())
            else:
                upload = Upload(b"".join([chunk async for chunk in chunks]))
    except TimeoutError:
        raise HTTPException(408, f"the upload took more than {UPLOAD_SECONDS:g} s") from None
    except ClientDisconnect:
        raise HTTPException(400, "the upload broke off") from None
    except (MultiPartException, FormParserError) as error:
        raise HTTPException(400, f"the form cannot be read: {error}") from None
    _check_size(len(upload.encoded), MAX_UPLOAD_BYTES)
    readable_format(upload.encoded)  # here, so that what is no photo does not wait in the queue
    return upload


def _from_form(form: FormData) -> Upload:
    fields = {name: value for name, value in form.items() if isinstance(value, str)}
    # Some of CodeProject.AI's clients call the file `image`, and it takes any name.
    files = [value for _, value in form.multi_items() if isinstance(value, UploadFile)]
    if len(files) > 1:
        raise HTTPException(400, f"send one photo a request, not {len(files)}")
    if files:
        with files[0].file as file:
            return Upload(file.read(), files[0].filename or Upload.filename, fields)
    try:
        return Upload(
            base64.b64decode("".join(fields["upload"].split()), validate=True), fields=fields
        )
    except KeyError, ValueError:
        cause = "send the photo in the field `upload`, as a file or in base64; no URL is fetched"
        raise HTTPException(400, cause) from None
