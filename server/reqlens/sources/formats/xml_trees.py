from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from reqlens.sources.reading import Unreadable


def parse(text: str | bytes) -> Element:
    try:
        root: Element = fromstring(text.lstrip())
    except DefusedXmlException as error:
        raise Unreadable("it declares XML entities, which reqlens refuses") from error
    except ParseError as error:
        raise Unreadable(f"it is not valid XML ({error})", error.position[0] - 1) from error
    return root
