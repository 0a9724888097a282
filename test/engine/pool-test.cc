// SPDX-License-Identifier: GPL-2.0-only

#include "ns3/mrc-pool.h"
#include "ns3/mrc-random.h"
#include "ns3/mrc-sequence.h"

#include <algorithm>
#include <cstring>
#include <deque>
#include <gtest/gtest.h>

using namespace ns3::mrc;

TEST(Pool, ObjectsOfAnySizeStartOnACacheLineAndKeepTheirBytesUntilFreed)
{
    struct Filled
    {
        char* first;
        std::size_t bytes;
        char fill;
    };

    Random random(1);
    Pool pool;
    std::vector<Filled> live;
    const auto freeOne = [&] {
        std::swap(live[random.Below(live.size())], live.back());
        const auto [first, bytes, fill] = live.back();
        live.pop_back();
        ASSERT_EQ(std::string(first, bytes), std::string(bytes, fill));
        pool.Free(first, bytes);
    };
    // Each round fills several blocks, and ends by giving them back.
    for (int round = 0; round < 3; ++round)
    {
        while (live.size() < 6000)
        {
            if (!live.empty() && random.Below(3) == 0)
            {
                freeOne();
                continue;
            }
            const std::size_t bytes = 1 + random.Below(Pool::LARGEST + 200);
            live.push_back({static_cast<char*>(pool.Allocate(bytes)),
                            bytes,
                            static_cast<char>(random.Next())});
            ASSERT_EQ(reinterpret_cast<uintptr_t>(live.back().first) % CACHE_LINE, 0U);
            std::memset(live.back().first, live.back().fill, bytes);
        }
        EXPECT_EQ(pool.GetLive(), live.size());
        while (!live.empty())
        {
            freeOne();
        }
        EXPECT_EQ(pool.GetLive(), 0U);
    }
}

#ifndef __SANITIZE_ADDRESS__ // There a pool takes each object from the heap

TEST(Pool, PutsNewObjectsSideBySideAndReusesFreedOnes)
{
    Pool pool;
    auto* first = static_cast<char*>(pool.Allocate(65));
    void* second = pool.Allocate(1);
    EXPECT_EQ(second, first + 2 * CACHE_LINE);

    pool.Free(first, 65);
    void* smaller = pool.Allocate(64);
    EXPECT_EQ(smaller, first + 3 * CACHE_LINE);
    EXPECT_EQ(pool.Allocate(128), first);

    pool.Free(first, 128);
    pool.Free(second, 1);
    pool.Free(smaller, 64);
}

#endif

TEST(Pool, AWindowInItAgreesWithADequeWhateverIsReserved)
{
    Random random(2);
    PooledWindow<uint64_t> window(12'345);
    std::deque<uint64_t> model;
    for (uint32_t step = 0; step < 3000; ++step)
    {
        const uint32_t choice = random.Below(20);
        if (choice == 0)
        {
            window.Reserve(random.Below(step + 1));
        }
        else if (choice < 8 && !model.empty())
        {
            window.PopFront();
            model.pop_front();
        }
        else
        {
            model.push_back(window.PushBack(random.Next()));
        }
        ASSERT_EQ(window.End() - window.Begin(), static_cast<Seq>(model.size()));
        Seq seq = window.Begin();
        ASSERT_TRUE(std::all_of(model.begin(), model.end(), [&](uint64_t value) {
            return window[seq++] == value;
        }));
    }
}
