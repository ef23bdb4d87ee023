from typing import Any, Literal, NotRequired, TypedDict

import msgspec

from scripts.write_types import MODULES, typescript_for

Size = Literal["small", "large"]


class Shape(msgspec.Struct, tag_field="kind", tag=str.lower, rename="camel"):
    line_width: int = 1
    fill: str | msgspec.UnsetType = msgspec.UNSET


class Circle(Shape):
    centre: tuple[float, float] | None = None


class Drawing(TypedDict):
    shapes: list[Shape]
    notes: NotRequired[dict[str, Any]]


def test_a_field_is_optional_only_if_its_json_can_lack_it():
    written = " ".join(typescript_for([__name__]).split())
    assert 'type Circle = { kind: "circle" lineWidth: number fill?: string centre: [number, number] | null }' in written
    assert "type Drawing = { notes?: { [key: string]: Json } shapes: Array<AnyShape> }" in written
    assert "type AnyShape = Circle" in written
    assert 'type Size = "large" | "small"' in written


def test_the_engine_gets_every_stage_kind_and_reason():
    assert 'kind: "preMap"' in typescript_for(MODULES["plan"])
    assert '"no-branch-matched"' in typescript_for(MODULES["protocol"])
