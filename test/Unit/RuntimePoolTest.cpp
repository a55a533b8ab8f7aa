//===- RuntimePoolTest.cpp - Tests of the thread pool ---------------------===//

#include "ingot/Runtime/Pool.h"

#include "gtest/gtest.h"

#include <atomic>
#include <chrono>
#include <filesystem>
#include <fstream>
#include <memory>
#include <thread>
#include <vector>

using namespace std::chrono_literals;

namespace {
class TestPool {
public:
  explicit TestPool(int32_t threads)
      : pool(ingot_pool_create(threads), ingot_pool_destroy) {}

  int32_t getWorkers() const {
    return ingot_pool_executor(pool.get())->workers;
  }

  /// Calls `body(begin, end, worker)` on pieces of the range.
  template <typename Body>
  void run(int64_t count, const Body &body) const {
    const ingot_executor *executor = ingot_pool_executor(pool.get());
    executor->parallel_for(
        executor->self,
        [](const void *args, int64_t begin, int64_t end, int32_t worker) {
          (*static_cast<const Body *>(args))(begin, end, worker);
        },
        &body, count);
  }

  /// Returns whether a dispatch did each item once, with worker numbers that
  /// are in range and never in use twice at once.
  bool coversOnce(int64_t count) const {
    std::vector<int> visits(count);
    std::vector<std::atomic<bool>> inUse(getWorkers());
    std::atomic<bool> isSound = true;
    run(count, [&](int64_t begin, int64_t end, int32_t worker) {
      if (begin >= end || inUse.at(worker).exchange(true))
        isSound = false;
      for (int64_t i = begin; i < end; ++i)
        ++visits.at(i);
      inUse[worker] = false;
    });
    return isSound && visits == std::vector<int>(count, 1);
  }

private:
  std::shared_ptr<ingot_pool> pool;
};

/// A stand-in for the files through which Linux shows cgroups.
class PoolCgroups : public testing::Test {
protected:
  void SetUp() override {
    std::string name = testing::TempDir() + "cgroups-XXXXXX";
    ASSERT_TRUE(mkdtemp(name.data()));
    root = name;
  }
  void TearDown() override { std::filesystem::remove_all(root); }

  void write(const std::string &path, const std::string &text) const {
    std::filesystem::create_directories((root / path).parent_path());
    std::ofstream(root / path) << text << '\n';
  }

  /// Returns how many of 64 cores are left to a member of `groups`.
  long countCores(const std::string &groups) const {
    write("groups", groups);
    return ingot_pool_apply_cgroups(64, (root / "groups").c_str(),
                                    (root / "fs").c_str());
  }

private:
  std::filesystem::path root;
};
} // namespace

/// Returns whether Linux has put a thread of this process to sleep.
static bool isThreadAsleep(pid_t thread) {
  std::string status;
  std::getline(
      std::ifstream("/proc/self/task/" + std::to_string(thread) + "/stat"),
      status);
  return status.find(") S ") != std::string::npos;
}

/// Calls `body` on a new thread that has, with those that it starts, one core.
template <typename Body>
static void runOnOneCore(Body body) {
  std::thread([&] {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    ASSERT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
    body();
  }).join();
}

/// Returns whether `condition` comes to hold within a generous time.
template <typename Condition>
static bool eventually(Condition condition,
                       std::chrono::milliseconds limit = 10s) {
  auto deadline = std::chrono::steady_clock::now() + limit;
  while (!condition() && std::chrono::steady_clock::now() < deadline)
    std::this_thread::yield();
  return condition();
}

/// Calls `body` in a task that a worker has taken, and returns whether one did.
template <typename Body>
static bool runOnWorker(const TestPool &pool, Body body) {
  std::atomic<bool> began = false;
  return eventually([&] {
    pool.run(2, [&](int64_t, int64_t, int32_t worker) {
      if (worker == 0)
        eventually([&] { return began.load(); }, 100ms);
      else if (!began.exchange(true))
        body();
    });
    return began.load();
  });
}

TEST(Pool, DoesEveryItemOnce) {
  for (int32_t threads : {1, 2, 3, 7, 33}) {
    TestPool pool(threads);
    ASSERT_EQ(pool.getWorkers(), threads);
    for (int64_t count = 0; count < 1500; ++count)
      ASSERT_TRUE(pool.coversOnce(count)) << threads << " threads, " << count;
  }
}

TEST(Pool, CutsRangesBeyond32Bits) {
  TestPool pool(3);
  for (int64_t count : {int64_t{INT32_MAX}, int64_t{1} << 31,
                        (int64_t{1} << 40) + 7, INT64_MAX}) {
    std::atomic<int64_t> total = 0;
    pool.run(count, [&](int64_t begin, int64_t end, int32_t) {
      EXPECT_TRUE(0 <= begin && begin < end && end <= count);
      total += end - begin;
    });
    EXPECT_EQ(total, count);
  }
}

TEST(Pool, WakesSleepersOnTheirOwnShares) {
  TestPool pool(2);
  std::this_thread::sleep_for(50ms);
  // A worker that is just falling asleep may miss one dispatch.
  std::atomic<int64_t> start = -1;
  EXPECT_TRUE(eventually([&] {
    pool.run(2, [&](int64_t begin, int64_t, int32_t worker) {
      if (worker == 1)
        start = begin;
      else
        eventually([&] { return start >= 0; }, 100ms);
    });
    return start >= 0;
  }));
  EXPECT_EQ(start, 1);
}

TEST(Pool, IdleWorkersStealFromTheCaller) {
  TestPool pool(2);
  std::atomic<bool> stolen = false;
  EXPECT_TRUE(eventually([&] {
    pool.run(1000, [&](int64_t begin, int64_t, int32_t worker) {
      if (worker == 1 && begin < 500)
        stolen = true;
      if (begin == 0)
        eventually([&] { return stolen.load(); }, 100ms);
    });
    return stolen.load();
  }));
}

TEST(Pool, NeverWaitsForAWorkerThatHasNotStarted) {
  // The child of a fork has the pool, but none of its threads.
  TestPool pool(4);
  EXPECT_EXIT(std::_Exit(pool.coversOnce(1000) ? 0 : 1),
              testing::ExitedWithCode(0), "");
}

TEST(Pool, IsSharedByCallers) {
  TestPool pool(3);
  auto call = [&] {
    for (int i = 0; i < 5000; ++i)
      ASSERT_TRUE(pool.coversOnce(i % 70));
  };
  std::jthread first(call), second(call);
  call();
}

TEST(Pool, IdleWorkersSleep) {
  TestPool pool(2);
  pid_t worker = 0;
  ASSERT_TRUE(runOnWorker(pool, [&] { worker = gettid(); }));
  EXPECT_TRUE(eventually([&] { return isThreadAsleep(worker); }));
}

TEST(Pool, LeavesItsCoreToAWorkerThatIsHeldUp) {
  TestPool pool(2);
  pid_t caller = gettid();
  bool slept = false;
  ASSERT_TRUE(runOnWorker(pool, [&] {
    slept = eventually([&] { return isThreadAsleep(caller); });
  }));
  EXPECT_TRUE(slept);
}

TEST(Pool, WorksWithMoreThreadsThanCores) {
  runOnOneCore([] {
    TestPool pool(16);
    for (int64_t count = 0; count < 2000; ++count)
      ASSERT_TRUE(pool.coversOnce(count % 100));
    EXPECT_TRUE(runOnWorker(pool, [] { std::this_thread::sleep_for(1ms); }));
  });
}

TEST(Pool, DefaultsToTheCoresInTheAffinityMask) {
  runOnOneCore([] { EXPECT_EQ(TestPool(0).getWorkers(), 1); });
}

TEST_F(PoolCgroups, TakesTheLeastQuotaUpToTheRoot) {
  write("fs/cpu.max", "max 100000");
  write("fs/a/cpu.max", "250000 100000");
  write("fs/a/b/cpu.max", "800000 100000");
  write("fs/a/b/c/cpu.max", "1000 100000");
  EXPECT_EQ(countCores("0::/"), 64);
  EXPECT_EQ(countCores("0::/a/b"), 3);
  EXPECT_EQ(countCores("0::/a/b/c"), 1);
}

TEST_F(PoolCgroups, ReadsVersion1) {
  for (std::string group : {"fs/cpu/", "fs/cpu/a/"})
    write(group + "cpu.cfs_period_us", "50000");
  write("fs/cpu/cpu.cfs_quota_us", "-1");
  write("fs/cpu/a/cpu.cfs_quota_us", "200000");
  EXPECT_EQ(countCores("5:memory:/\n4:cpu,cpuacct:/a\n0::/"), 4);
  EXPECT_EQ(countCores("4:cpuacct,cpu:/a/b"), 4);
  EXPECT_EQ(countCores("5:cpuset:/a\n4:cpu:/\n3:memory:/a/,cpu,"), 64);
}

TEST_F(PoolCgroups, FindsTheQuotaOfAContainerThatSeesOnlyItsOwnGroup) {
  write("fs/cpu.max", "200000 100000");
  EXPECT_EQ(countCores("0::/docker/0123"), 2);
}

TEST_F(PoolCgroups, IgnoresWhatItCannotRead) {
  write("fs/cpu.max", "100000 0");
  EXPECT_EQ(countCores("0::/\nnoise\n:\n0::/" + std::string(5000, 'a')), 64);
}
