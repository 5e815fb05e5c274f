"""Named terms. A config or a policy file names them, and so never has to hold code."""

import inspect
from collections.abc import Callable, Mapping
from functools import cache, partial
from typing import Any, TypeVar

from pydantic import create_model

from lbf_common.errors import InputError, unknown_name
from lbf_common.files import Section

Term = TypeVar("Term", bound=Callable[..., Any])


class Registry(dict[str, Callable[..., Any]]):
    """The terms of one kind. As a decorator, it adds a function under the function's name.

    A term's keyword-only arguments are its parameters, which a config may set.
    """

    def __init__(self, kind: str) -> None:
        self.kind = kind

    def __call__(self, term: Term) -> Term:
        return self.named(term.__name__)(term)

    def named(self, name: str) -> Callable[[Term], Term]:
        def add(term: Term) -> Term:
            if name in self and is_built_in(self[name]):  # trained policies depend on what it does
                raise InputError(f"lbf has its own {self.kind} {name!r}; choose another name")
            self[name] = term
            return term

        return add

    def __missing__(self, name: str) -> Callable[..., Any]:
        raise InputError(unknown_name(self.kind, name, self))

    def parameters(self, name: str) -> type[Section]:
        """A model that checks the term's parameters, and knows their defaults."""
        return _parameters(self[name])

    def bind(self, name: str, parameters: Mapping[str, Any]) -> Callable[..., Any]:
        return partial(self[name], **parameters)

    def chosen(self, choice: Mapping[str, Any]) -> Callable[..., Any]:
        """The term that `choice["term"]` names, with the other entries as its parameters."""
        parameters = dict(choice)
        return self.bind(parameters.pop("term"), parameters)


def is_built_in(term: Callable[..., Any]) -> bool:
    return term.__module__.partition(".")[0] in ("lbf_skills", "lbf_training")


@cache
def _parameters(term: Callable[..., Any]) -> type[Section]:
    fields: dict[str, Any] = {
        p.name: (
            Any if p.annotation is p.empty else p.annotation,
            ... if p.default is p.empty else p.default,
        )
        for p in inspect.signature(term).parameters.values()
        if p.kind is p.KEYWORD_ONLY
    }
    return create_model(term.__name__, __base__=Section, __module__=term.__module__, **fields)
