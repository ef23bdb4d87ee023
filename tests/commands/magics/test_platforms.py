from tests.support.flows import ids

NEXT = "return inputData.filter(r => r.id > (DataCheckpoint ?? 0)).slice(0, inputData2.length)"


def cell(shell, text):
    done = shell.run_cell(text)
    done.raise_error()
    return done.result


def test_a_mappers_checkpoint_is_kept_when_its_cell_runs_again(shell):
    cell(shell, "one = orders[:1]")

    def again(extra=""):
        return ids(cell(shell, f"%%js_mapper next orders one --bulk --checkpoint id {extra}\n{NEXT}").output())

    assert [again(), again(), again("--reset"), again()] == [[1], [2], [1], [2]]
    cell(shell, "%celigo_reset")
    assert again() == [1]


def test_one_platforms_output_is_the_data_of_the_other(shell, tmp_path):
    cell(shell, "shape = {'ID': 'integer'}; given = {'unit': 'kg'}")
    local = cell(shell, "%%js_mapper local --local-variable shape\nreturn [localVariable]")
    assert list(local.output()) == [shell.user_ns["shape"]]
    cell(shell, "%%js_mapper m orders --schema shape --to mapped\nreturn [{ID: inputData[0].id}]")
    cell(shell, "documents = mapped.output()")
    code = "class H:\n    def execute(self):\n        for doc in input: output.write([doc['ID'], _unit])\nhook = H()"
    run = cell(shell, f"%%script_snap s documents --language python --ultra --parameters given\n{code}")
    assert (run.output()[2], list(run.findings["code"])) == ([3, "kg"], ["snap-write-without-lineage"])
    (tmp_path / "my script.py").write_text(code)
    from_file = cell(shell, f'%script_snap s documents --parameters given --file "{tmp_path / "my script.py"}"')
    assert from_file.output() == run.output()
