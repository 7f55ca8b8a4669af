#include "measure/dispatch/work.h"
#include "measure/threads/pool.h"
#include "measure/threads/queue.h"
#include "tests/unit/unit.h"

#include <time.h>

static Machine machine;

static void count_visit(void *context, size_t member) {
    ((size_t *)context)[member]++;
}

TEST(every_member_runs_each_round_once_whether_it_polled_or_slept) {
    for (size_t members = 1; members <= POOL_MAX_MEMBERS; members *= 2) {
        Error error;
        size_t visits[POOL_MAX_MEMBERS] = {0};
        Pool *pool = pool_start(&machine, members, &error);
        assert_non_null(pool);
        for (size_t round = 1; round <= 50; round++) {
            if (round % 10 == 0)
                nanosleep(&(struct timespec){.tv_nsec = 3000000}, NULL);
            pool_run(pool, count_visit, visits);
            for (size_t i = 0; i < POOL_MAX_MEMBERS; i++)
                assert_int_equal(visits[i], i < members ? round : 0);
        }
        pool_stop(pool);
    }
}

static size_t jobs_done;

static void take_number(void *context) {
    *(size_t *)context = ++jobs_done;
}

TEST(a_queue_keeps_the_order_of_more_jobs_than_it_holds) {
    enum { JOBS = 100 };
    Error error;
    size_t numbers[JOBS] = {0};
    JobQueue *queue = queue_start(&machine, &error);
    assert_non_null(queue);
    queue_run(queue, (Job){take_number, &numbers[0]});
    assert_int_equal(numbers[0], 1);
    queue_wait(queue, queue_submit(queue, (Job){take_number, &numbers[1]}));
    assert_int_equal(numbers[1], 2);
    for (size_t i = 2; i < JOBS; i++)
        queue_submit(queue, (Job){take_number, &numbers[i]});
    queue_stop(queue);
    for (size_t i = 0; i < JOBS; i++)
        assert_int_equal(numbers[i], i + 1);
}

TEST(the_dispatch_check_notices_a_chunk_that_nobody_did) {
    for (size_t kernel = 0; kernel < DISPATCH_KERNELS; kernel++) {
        Error error;
        DispatchWork work = {0};
        assert_true(dispatch_work_make(&work, &dispatch_kernels[kernel], &error));
        dispatch_work_split(&work, 1001, 3);
        dispatch_work_chunk(&work, 0);
        dispatch_work_chunk(&work, 2);
        assert_false(dispatch_work_check(&work, &error));
        dispatch_work_chunk(&work, 1);
        assert_true(dispatch_work_check(&work, &error));
        work.output[1000] += 0.01F;
        assert_false(dispatch_work_check(&work, &error));
        dispatch_work_release(&work);
    }
}

int main(void) {
    Error error;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_member_runs_each_round_once_whether_it_polled_or_slept),
        cmocka_unit_test(a_queue_keeps_the_order_of_more_jobs_than_it_holds),
        cmocka_unit_test(the_dispatch_check_notices_a_chunk_that_nobody_did),
    };
    return machine_identify(&machine, &error) ? cmocka_run_group_tests(tests, NULL, NULL) : 1;
}
