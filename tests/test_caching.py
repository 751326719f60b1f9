from concurrent.futures import ThreadPoolExecutor

from enfilade.caching import cached_property


def test_a_getter_may_wait_for_a_thread_that_reads_the_property_of_another_object():
    pool = ThreadPoolExecutor(2)

    class Node:
        def __init__(self, child):
            self.child = child

        @cached_property
        def depth(self):
            return 1 + pool.submit(lambda: self.child.depth).result(10) if self.child else 0

    root = Node(Node(None))
    assert root.depth == 1
    root.child = None
    assert root.depth == 1
