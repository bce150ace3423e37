"""The pages, put together."""

from pathlib import Path

from flask import Flask, Response
from werkzeug.exceptions import HTTPException

from parakh.browse import changing, looking
from parakh.browse.context import Context, render
from parakh.corpus.errors import ParakhError

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; img-src 'self'; script-src 'self'; style-src 'self' 'unsafe-inline'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    # The address holds the token. With "no-referrer", a browser would leave the Origin out of the page's own forms.
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
    # A purge cannot reach the browser's cache.
    "Cache-Control": "no-store",
}


def create_app(context: Context) -> Flask:
    app = Flask(__name__, static_folder=Path(__file__).parents[1] / "templates" / "static")
    app.extensions["parakh"] = context
    app.register_blueprint(looking.pages)
    app.register_blueprint(changing.pages)

    @app.after_request
    def with_headers(response: Response) -> Response:
        response.headers.update(_HEADERS)
        return response

    @app.errorhandler(ParakhError)
    def refused(error: ParakhError) -> tuple[str, int]:
        return render("error", message=str(error)), 400

    @app.errorhandler(HTTPException)
    def failed(error: HTTPException) -> tuple[str, int]:
        return render("error", message=error.description), error.code or 500

    return app
