from symrisk import tex


def test_tokens_join_to_give_the_text_back():
    text = "\\alpha_1\\\\beta \\{x\\\n\\"
    assert tex.tokens(text) == [r"\alpha", "_", "1", "\\\\", *"beta ", r"\{", "x", "\\\n", "\\"]


def test_compounds_come_first():
    assert tex.lexer(r"\d+").findall(r"12\pi3") == ["12", r"\pi", "3"]


def test_a_letter_does_not_run_into_a_command():
    assert tex.joined([r"\pi", "", "r", r"\\x", "y", r"\pi", "2"]) == r"\pi r\\xy\pi2"


def test_arguments():
    text = r" {a{b}\}}\pi [x{]}] {open"
    first = tex.argument(text, 0)
    second = tex.argument(text, first.after)
    third = tex.option(text, second.after)
    fourth = tex.argument(text, third.after)
    found = [text[part.start : part.end] for part in (first, second, third, fourth)]
    assert found == [r"a{b}\}", r"\pi", "x{]}", "open"]
    assert tex.option(text, 0) is None
