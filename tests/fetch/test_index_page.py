import pytest
from unearth.collector import IndexPage, parse_html_page
from unearth.link import Link

from mlkiln.fetch.index_page import links_in

DIGEST = "ab" * 32
ANCHORS = f"""\
<a href="../../packages/1f/a-1.0.tar.gz#sha256={DIGEST}" data-requires-python="&gt;=3.8,&lt;4">a</a><br>
<A class=file HREF='/files/a-1.1%2Bcu118-py3-none-any.whl' data-requires-python=">=3.9" data-yanked="">a</A>
<a
  href = a-1.2.zip data-core-metadata="sha256={DIGEST}">a</a>
<!-- <a href="a-9.zip">a</a> -->
<a href="https://other.invalid/a-1.3.zip?x=1&amp;y=2#md5=00" data-dist-info-metadata="true">a</a>
<a href="//other.invalid/a-1.4.zip">a</a> <a href="./x/../a-1.5.zip">a</a> <a href="cu118/a-1.6.zip">a</a>
<a name="top">no link</a> <abbr href="a-1.7.zip">
"""


@pytest.mark.parametrize("head", ["", '<base href="https://base.invalid/one/two/three/">'])
@pytest.mark.parametrize("url", ["https://index.invalid/simple/a/", "https://index.invalid/whl/flat.html?v=1"])
def test_it_reads_what_unearth_reads(head, url):
    theirs = parse_html_page(IndexPage(Link(url), (head + ANCHORS).encode(), "utf-8", "text/html"))
    expected = [
        (link.url_without_fragment, link.is_yanked, link.requires_python or "", bool(link.dist_info_metadata))
        for link in theirs
    ]
    ours = links_in(head + ANCHORS, url)
    assert [(link.url, link.is_yanked, link.requires_python, link.has_metadata) for link in ours] == expected
    assert [link.sha256 for link in ours] == [DIGEST, *[None] * 6]
