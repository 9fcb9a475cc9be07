"""The pages for a browser. All that they load comes from this server."""

from fastapi import FastAPI
from fastapi.openapi.docs import get_swagger_ui_html
from fastapi.responses import HTMLResponse
from fastapi.staticfiles import StaticFiles

from alprs.pages import render_page
from alprs.server.uploads import MAX_UPLOAD_BYTES

_HEADERS = {
    "Content-Security-Policy": "default-src 'self' 'unsafe-inline' data: blob:; base-uri 'none'",
    "Cache-Control": "no-store",
    "X-Content-Type-Options": "nosniff",
}


def html_response(page: str | bytes) -> HTMLResponse:
    return HTMLResponse(page, headers=_HEADERS)


def add_pages(app: FastAPI, *, asks_for_token: bool) -> None:
    """Addresses are relative, so that a proxy may serve the pages under any path."""
    home = render_page(
        "server/home.html", asks_for_token=asks_for_token, max_bytes=MAX_UPLOAD_BYTES
    )
    docs = get_swagger_ui_html(
        openapi_url="openapi.json",
        title="alprs: API",
        swagger_js_url="swagger/swagger-ui-bundle.js",
        swagger_css_url="swagger/swagger-ui.css",
        swagger_favicon_url="data:,",
        swagger_ui_parameters={"validatorUrl": None},
    )
    app.mount("/swagger", StaticFiles(packages=[("fastapi_swagger", "resources")]))

    @app.get("/", include_in_schema=False)
    async def home_page() -> HTMLResponse:
        return html_response(home)

    @app.get("/docs", include_in_schema=False)
    async def docs_page() -> HTMLResponse:
        return html_response(bytes(docs.body))
