"""`firth explore`"""

from firth import formats
from firth.cli.queries import IndexPath, Labels, Limit, ModelPath, labels_for
from firth.cli.serving import Browser, Port, Site, serve
from firth.web.explorer import explorer

_USUAL_PORT = 8957


def explore(
    model: ModelPath,
    /,
    *,
    port: Port = None,
    limit: Limit = None,
    index: IndexPath = None,
    labels: Labels = None,
    bert: str = "google-bert/bert-base-uncased",
    browser: Browser = True,
) -> None:
    """Explore a model in the browser: neighbours, maps, analogies and senses.

    Args:
        bert: The Hugging Face model, or a folder that holds one, for the contextual view.
    """

    def build() -> Site:
        held = formats.read(model, limit=limit, network=limit is None)
        return explorer(held, model.name, bert, index, labels_for(held.keys, labels))

    serve(build, port, _USUAL_PORT, browser)
