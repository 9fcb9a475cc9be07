"""The routes."""

import logging
from concurrent.futures import BrokenExecutor
from functools import partial
from itertools import count
from typing import Any

from fastapi import APIRouter, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse, Response
from starlette.exceptions import HTTPException

from alprs import __version__
from alprs.core.errors import AlprsError
from alprs.core.photofiles import ImageTooLargeError
from alprs.recognition.pool import WorkerPool
from alprs.recognition.recognizer import Recognizer
from alprs.server import codeproject, platerecognizer, replies
from alprs.server.access import Access
from alprs.server.dispatch import Dispatcher
from alprs.server.jobs import Job, explain, read, read_as_json
from alprs.server.lingering import LingeringClose
from alprs.server.site import add_pages, html_response
from alprs.server.uploads import MAX_UPLOAD_BYTES, Intake, Upload, busy

_FAILURES: dict[int | str, str] = {
    400: "Not a readable photo, or a wrong parameter.",
    401: "The token is missing or wrong.",
    403: "This client is not allowed.",
    408: "The upload was too slow.",
    413: f"Above {MAX_UPLOAD_BYTES >> 20} MB or the limit on pixels.",
    503: "The server is full; try again.",
    "default": "Any other failure.",
}
_TEXT = {"type": "string"}
_FILE = {"type": "string", "format": "binary"}


def create_app(
    recognizer: Recognizer, workers: WorkerPool, access: Access, capacity: int
) -> FastAPI:
    app = FastAPI(
        title="alprs",
        version=__version__,
        summary="Reads the licence plates in a photo.",
        docs_url=None,
        redoc_url=None,
        # A proxy may serve us under any path, so no address may count from the host's root.
        servers=[{"url": "."}],
        redirect_slashes=False,
        exception_handlers={
            HTTPException: _refusal,
            RequestValidationError: _bad_parameter,
            AlprsError: _bad_photo,
            Exception: _fault,
        },
    )
    app.add_middleware(LingeringClose)
    intake = Intake(capacity)

    @app.get("/health", tags=["alprs"])
    async def health() -> replies.Health:
        """Needs no token, and answers while the server is full."""
        return replies.Health(
            version=app.version,
            method=recognizer.method,
            region=recognizer.region.name,
            workers=workers.count,
            pending=intake.pending,
            capacity=intake.capacity,
        )

    app.include_router(_photo_routes(workers, access, intake))
    add_pages(app, asks_for_token=access.token is not None)
    components = app.openapi()["components"]  # FastAPI keeps this dictionary and serves it
    components["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    return app


def _photo_routes(workers: WorkerPool, access: Access, intake: Intake) -> APIRouter:
    failures: dict[int | str, dict[str, Any]] = {
        status: {"model": replies.Failure, "description": text}
        for status, text in _FAILURES.items()
    }
    router = APIRouter(prefix="/v1", responses=failures)
    calls = count(1)
    dispatcher = Dispatcher(workers)

    async def process[T](request: Request, job: Job[T]) -> tuple[Upload, T]:
        access.check(request)
        async with intake.receive(request) as upload:
            try:
                return upload, await dispatcher.run(job, upload)
            except BrokenExecutor:
                logging.getLogger(__name__).warning("alprs: a photo was lost with its worker")
                raise busy("a worker died") from None

    # Each route has both spellings, since a client that is redirected may not send its photo again.
    @router.post("/recognize/", include_in_schema=False)
    @router.post("/recognize", response_model=replies.Recognition, **_takes_photo("alprs"))
    async def recognize(request: Request, preview: bool = False) -> Response:
        """The plates in a photo, with their characters and runners-up."""
        _, reply = await process(request, partial(read_as_json, preview=preview))
        return Response(reply, media_type="application/json")

    @router.post("/explain/", include_in_schema=False)
    @router.post("/explain", response_class=HTMLResponse, **_takes_photo("alprs"))
    async def explain_steps(request: Request) -> HTMLResponse:
        """The page that `alprs explain` writes."""
        _, page = await process(request, explain)
        return html_response(page)

    snapshot = _takes_photo("Plate Recognizer", camera_id=_TEXT, timestamp=_TEXT)

    @router.post("/plate-reader/", **snapshot)
    @router.post("/plate-reader", include_in_schema=False)
    async def plate_reader(request: Request) -> platerecognizer.PlateRecognizerReply:
        """The fields `regions`, `mmc` and `config` are accepted and have no effect."""
        return platerecognizer.reply(*await process(request, read), next(calls))

    module = _takes_photo("CodeProject.AI", min_confidence={"type": "number"})

    @router.post("/vision/alpr", **module)
    @router.post("/image/alpr", **module)
    @router.post("/vision/alpr/", include_in_schema=False)
    @router.post("/image/alpr/", include_in_schema=False)
    async def read_plates(request: Request) -> codeproject.CodeProjectReply:
        """`min_confidence` can raise the server's own minimum, not lower it."""
        return codeproject.reply(*await process(request, read))

    return router


def _takes_photo(tag: str, **fields: dict[str, str]) -> dict[str, Any]:
    """Describes a body that the route reads itself: FastAPI would first spool it to disk."""
    form = {"type": "object", "required": ["upload"], "properties": {"upload": _FILE, **fields}}
    content = {"multipart/form-data": {"schema": form}, "image/*": {"schema": _FILE}}
    body = {"required": True, "content": content}
    return {"tags": [tag], "openapi_extra": {"requestBody": body, "security": [{"token": []}, {}]}}


async def _refusal(_: Request, error: HTTPException) -> JSONResponse:
    failure = replies.Failure(error=error.detail).model_dump()
    return JSONResponse(failure, error.status_code, error.headers)


async def _bad_parameter(request: Request, error: RequestValidationError) -> JSONResponse:
    cause = "; ".join(f"{fault['loc'][-1]}: {fault['msg']}" for fault in error.errors())
    return await _refusal(request, HTTPException(400, cause))


async def _bad_photo(request: Request, error: AlprsError) -> JSONResponse:
    status = 413 if isinstance(error, ImageTooLargeError) else 400
    return await _refusal(request, HTTPException(status, str(error)))


async def _fault(request: Request, _: Exception) -> JSONResponse:
    return await _refusal(request, HTTPException(500, "the reader failed; see the server's log"))
