"""What the conformance suite cannot see: the .NET host's package, manual and idioms."""

import re
import shutil
import zipfile

import pypdfium2
import pytest

from support.manual import examples
from support.toolchains import ROOT, dotnet_program, msbuild, run

PROJECT = """<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup>
    <OutputType>Exe</OutputType>
    <TargetFramework>net8.0</TargetFramework>
    <Nullable>enable</Nullable>
    <ImplicitUsings>enable</ImplicitUsings>
    <TreatWarningsAsErrors>true</TreatWarningsAsErrors>
  </PropertyGroup>
  <ItemGroup><PackageReference Include="PipeOcr" Version="*" /></ItemGroup>
</Project>"""


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    feed = tmp_path_factory.mktemp("feed")
    msbuild("pack", ROOT / "host_protocol/dotnet/PipeOcr", feed)
    return next(feed.glob("*.nupkg"))


@pytest.fixture
def run_from_package(package, documents, tmp_path):
    """Builds a fresh project around one source file, and runs it beside the manual's files."""

    def build_and_run(source):
        folder = shutil.copytree(documents, tmp_path / "project")
        (folder / "Fresh.csproj").write_text(PROJECT)
        (folder / "Program.cs").write_text(source, encoding="utf-8")
        # A cache of its own, or NuGet would go on using the first package of this version that it saw.
        msbuild("build", folder, tmp_path, "--source", package.parent, NUGET_PACKAGES=str(tmp_path / "cache"))
        return run("dotnet", tmp_path / "Fresh.dll", cwd=folder).stdout

    return build_and_run


def test_the_package_has_its_documentation_and_no_dependency(package):
    with zipfile.ZipFile(package) as archive:
        assert {"lib/net8.0/PipeOcr.dll", "lib/net8.0/PipeOcr.xml", "LICENSE"} <= set(archive.namelist())
        assert b"<dependency" not in archive.read("PipeOcr.nuspec")


def test_the_manual_runs_from_the_package(run_from_package, tmp_path):
    lines = "".join(examples("dotnet.md", "csharp")).splitlines()
    usings_first = sorted(lines, key=lambda line: not re.fullmatch(r"using [\w.]+;", line))
    printed = run_from_package("\n".join(usings_first))
    assert "Total 15.65" in printed
    assert "max_pixels: 343200 > 1000" in printed
    with pypdfium2.PdfDocument(tmp_path / "project/searchable.pdf") as searchable:
        assert "Luncheon" in searchable[1].get_textpage().get_text_bounded()


def test_the_readme_runs_from_the_package(run_from_package):
    (source,) = examples("../README.md", "csharp")
    assert "Total 15.65" in run_from_package(source)


def test_the_idioms_of_csharp(run_from_package):
    source = (ROOT / "tests/clients/Idioms.cs").read_text(encoding="utf-8")
    assert run_from_package(source).splitlines() == re.findall(r'await Case\("(.*?)"', source)


def test_the_example_reads_every_page(documents, tmp_path):
    example = dotnet_program(ROOT / "examples/dotnet/ReadDocument.csproj", tmp_path)
    lines = re.findall(r"page (\d) at \d+,\d+: (.*)", run(*example, "scan.pdf", cwd=documents).stdout)
    assert lines == [("1", "Breakfast"), ("1", "café"), ("2", "Luncheon")]
