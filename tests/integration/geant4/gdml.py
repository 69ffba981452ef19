"""Writes small GDML files."""

from collections.abc import Sequence

Vector = Sequence[float]
# A number is a constant property, and pairs of eV and value are a table. Lengths are in mm.
Property = float | Sequence[tuple[float, float]]


def flat(value: float) -> Property:
    return [(1.5, value), (4.5, value)]


def slope(red: float, blue: float) -> Property:
    return [(1.5, red), (4.5, blue)]


def axes(values: Vector) -> str:
    return " ".join(f'{axis}="{value}"' for axis, value in zip("xyz", values, strict=True))


def place(volume: str, at: Vector = (0, 0, 0), turn: Vector = (0, 0, 0), name: str = "") -> str:
    name = name or volume
    return (
        f'<physvol name="{name}"><volumeref ref="{volume}"/>'
        f'<position name="{name}_at" {axes(at)}/>'
        f'<rotation name="{name}_turn" {axes(turn)} unit="deg"/></physvol>'
    )


class Gdml:
    """Every material is water to a charged particle. The last volume is the world."""

    def __init__(self) -> None:
        self.defines: list[str] = []
        self.materials: list[str] = []
        self.solids: list[str] = []
        self.volumes: list[str] = []
        self.surfaces: list[str] = []
        self.world = ""

    def properties(self, owner: str, properties: dict[str, Property]) -> str:
        for key, value in properties.items():
            is_table = isinstance(value, Sequence)
            scale = "*MeV" if key.endswith("SCINTILLATIONYIELD") else "*eV"
            text = " ".join(f"{x}{scale} {y}" for x, y in value) if is_table else value
            self.defines.append(
                f'<matrix name="{owner}_{key}" coldim="{1 + is_table}" values="{text}"/>'
            )
        return "".join(f'<property name="{key}" ref="{owner}_{key}"/>' for key in properties)

    def material(self, name: str, **properties: Property) -> None:
        self.materials.append(
            f'<material name="{name}">{self.properties(name, properties)}<D value="1"/>'
            '<composite n="2" ref="hydrogen"/><composite n="1" ref="oxygen"/></material>'
        )

    def surface(self, name: str, kind: str, value: float = 0, **properties: Property) -> None:
        """`kind` is a model, a finish and a type."""
        model, finish, surface_type = kind.split()
        self.solids.append(
            f'<opticalsurface name="{name}" model="{model}" finish="{finish}" '
            f'type="{surface_type}" value="{value}">'
            f"{self.properties(name, properties)}</opticalsurface>"
        )

    def volume(self, name: str, material: str, solid: str, *daughters: str) -> None:
        """`solid` is a tag with its attributes."""
        self.solids.append(f'<{solid} name="{name}_solid" aunit="deg"/>')
        self.volumes.append(
            f'<volume name="{name}"><materialref ref="{material}"/>'
            f'<solidref ref="{name}_solid"/>{"".join(daughters)}</volume>'
        )
        self.world = name

    def box(self, name: str, material: str, size: Vector, *daughters: str) -> None:
        self.volume(name, material, f"box {axes(size)}", *daughters)

    def skin(self, volume: str, surface: str) -> None:
        self.surfaces.append(
            f'<skinsurface name="{volume}_skin" surfaceproperty="{surface}">'
            f'<volumeref ref="{volume}"/></skinsurface>'
        )

    def border(self, first: str, second: str, surface: str) -> None:
        self.surfaces.append(
            f'<bordersurface name="{first}_to_{second}" surfaceproperty="{surface}">'
            f'<physvolref ref="{first}"/><physvolref ref="{second}"/></bordersurface>'
        )

    def text(self) -> str:
        elements = [
            '<element name="hydrogen" formula="H" Z="1"><atom value="1.008"/></element>',
            '<element name="oxygen" formula="O" Z="8"><atom value="15.999"/></element>',
        ]
        sections = {
            "define": self.defines,
            "materials": elements + self.materials,
            "solids": self.solids,
            "structure": self.volumes + self.surfaces,
        }
        lines = ['<?xml version="1.0"?>', "<gdml>"]
        for tag, entries in sections.items():
            lines += [f"<{tag}>", *entries, f"</{tag}>"]
        setup = f'<setup name="Default" version="1.0"><world ref="{self.world}"/></setup>'
        return "\n".join([*lines, setup, "</gdml>", ""])
