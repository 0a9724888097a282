// SPDX-License-Identifier: GPL-2.0-only

#ifndef MRC_POOL_H
#define MRC_POOL_H

#include "ns3/mrc-prefetch.h"

#include <array>
#include <boost/container/vector.hpp>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace ns3::mrc
{

/**
 * An allocator for many small objects, each starting on a cache line.
 *
 * A large fabric touches its objects at random, and then spends much of its time on translating
 * their addresses. So the pool asks for huge pages, and puts objects that are made one after
 * another side by side, whatever their sizes.
 *
 * Freed memory is reused for objects of the same size, last in, first out, so a new object is
 * likely to be in the cache. When the last object is freed, all but the first block go back to the
 * system.
 */
class Pool
{
  public:
    /// Objects larger than this come from the heap.
    static constexpr std::size_t LARGEST = 2048;

    Pool() = default;
    ~Pool();
    Pool(const Pool&) = delete;
    Pool& operator=(const Pool&) = delete;

    /// Uninitialised memory for one object, of at least one byte.
    void* Allocate(std::size_t bytes);
    /// Give back memory that Allocate returned for this size.
    void Free(void* object, std::size_t bytes);

    /// Objects that exist now.
    uint64_t GetLive() const
    {
        return m_live;
    }

  private:
    /// What freed memory holds: the next few links of its chain. The last is there to be
    /// prefetched, since frames are often made in a burst.
    struct Freed
    {
        std::array<Freed*, 4> next{};
    };

    void AddBlock();
    /// Free every block but the first, and start again at its beginning.
    void Shrink();

    uint64_t m_live{0};
    char* m_fresh{nullptr};                                ///< The newest block's first unused byte
    char* m_end{nullptr};                                  ///< That block's end
    std::array<Freed*, LARGEST / CACHE_LINE + 1> m_free{}; ///< Chains, by size in cache lines
    std::vector<char*> m_blocks;
};

/// Objects of a class that derives from this come from one Pool, which holds the state of devices
/// and queue pairs.
class Pooled
{
  public:
    static void* operator new(std::size_t bytes);
    static void operator delete(void* object, std::size_t bytes);
};

/// A Pooled object to which a PrefetchStep may point.
class PrefetchTarget : public Pooled
{
  protected:
    ~PrefetchTarget()
    {
        PrefetchStep::s_mayDangle = true;
    }
};

/// Puts a container's elements in the pool of Pooled objects.
template <typename T>
struct PooledAllocator
{
    using value_type = T;

    PooledAllocator() = default;

    template <typename Other>
    PooledAllocator(const PooledAllocator<Other>&)
    {
    }

    T* allocate(std::size_t count)
    {
        return static_cast<T*>(Pooled::operator new(count * sizeof(T)));
    }

    void deallocate(T* elements, std::size_t count)
    {
        Pooled::operator delete(elements, count * sizeof(T));
    }

    bool operator==(const PooledAllocator&) const
    {
        return true;
    }

    bool operator!=(const PooledAllocator&) const
    {
        return false;
    }
};

/// A vector of 16 bytes, where std::vector has 24.
template <typename T, typename Allocator>
using CompactVector = boost::container::vector<
    T,
    Allocator,
    boost::container::vector_options_t<boost::container::stored_size<uint32_t>>>;

template <typename T>
using PooledVector = CompactVector<T, PooledAllocator<T>>;

} // namespace ns3::mrc

#endif // MRC_POOL_H
