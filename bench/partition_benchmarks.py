"""Benchmarks of tables with very many partitions. Their numbers follow --rows."""

from __future__ import annotations

from pathlib import Path

from bench.harness import Cases, Contender, execute
from bench.workspace import Workspace

SHOPS = 100  # For each day.
RECOVER = "alter table sales recover partitions"


def _write_day(directory: Path) -> None:
    for shop in range(SHOPS):
        partition = directory / f"shop={shop}"
        partition.mkdir(parents=True)
        (partition / "000000_0").write_text(f"{shop}\n")


def _create(tree: Path) -> str:
    return f"""
        create external table sales (amount int) partitioned by (day int, shop int)
        location '{tree}'
    """


def _count_lines(command: list[str]) -> list[str]:
    return ["sh", "-c", '"$@" | wc -l', "sh", *command]


def recovery(work: Workspace) -> list[Contender]:
    """Recover a partition for each 200 of --rows, so 100,000, against find on the same tree"""
    tree = work.scratch / "sales"
    declared = work.elsewhere("declared")
    execute(declared.skep(_create(tree)))
    for day in range(max(1, work.rows // 200 // SHOPS)):
        _write_day(tree / f"day={day}")
    partitions = _count_lines(work.skep("show partitions sales"))
    files = _count_lines(["find", str(tree), "-type", "f"])
    return [
        Contender("Skep", work.skep(RECOVER), work.warehouse, partitions, declared.warehouse),
        Contender("find", ["find", str(tree)], read_back=files),
    ]


def attach(work: Workspace) -> Cases:
    """Attach a file for each 200 of --rows, so 100,000, against find on the same tree"""
    model = work.elsewhere("model")
    row = "select 1L as id, 'tea' as item, 3.50 as amount, date '2025-01-01' as sold"
    execute(model.skep(f"create table sale stored as parquet as {row}"))
    parquet = (model.warehouse / "sale" / "000000_0").read_bytes()

    def case(name: str, content: bytes, file_of_shop: str) -> list[Contender]:
        own = work.elsewhere(name)
        tree = own.scratch / "sales"
        for day in range(max(1, work.rows // 200 // SHOPS)):
            for shop in range(SHOPS):
                file = tree / f"day={day}" / file_of_shop.format(shop)
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(content)
        program = [str(own.skep_program), "attach", "--warehouse", str(own.warehouse)]
        command = [*program, str(tree), "--table", "sales"]
        files = _count_lines(["find", str(tree), "-type", "f"])
        return [
            Contender("Skep", command, own.warehouse, own.skep("select count(*) from sales")),
            Contender("find", ["find", str(tree)], read_back=files),
        ]

    csv = b"id,item,amount,sold\n1,tea,3.50,2025-01-01\n"
    return {
        "parquet": case("parquet", parquet, "shop={}/part-0"),
        "csv": case("csv", csv, "shop={}/part-0"),
        # find does not look at a file at all, so its time goes by the number of directories.
        "crowded": case("crowded", parquet, "part-{}"),
    }


def one_partition(work: Workspace) -> list[Contender]:
    """Query one partition of a table with one for each 20 of --rows, so 1,000,000, and with 100"""
    # Every day is a link to this one, which spares the disk two million inodes.
    model = work.scratch / "model"
    _write_day(model)

    def contender(days: int) -> Contender:
        own = work.elsewhere(str(days))
        tree = own.scratch / "sales"
        tree.mkdir(parents=True)
        execute(own.skep(_create(tree)))
        for day in range(days):
            (tree / f"day={day}").symlink_to(model)
        execute(own.skep(RECOVER))
        query = f"select sum(amount) from sales where day = {days // 2} and shop = 42"
        return Contender(f"{days * SHOPS:,} partitions", own.skep(query))

    return [contender(max(2, work.rows // 20 // SHOPS)), contender(1)]
