import grimp


def test_no_two_files_import_each_other():
    graph = grimp.build_graph("grader", cache_dir=None)
    pairs = {(a, b) for a in graph.modules for b in graph.find_modules_directly_imported_by(a)}
    assert len(pairs) > len(graph.modules)
    assert {(a, b) for a, b in pairs if (b, a) in pairs} == set()
