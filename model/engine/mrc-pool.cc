// SPDX-License-Identifier: GPL-2.0-only

#include "mrc-pool.h"

#include "ns3/assert.h"

#include <algorithm>
#include <new>
#include <utility>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace ns3::mrc
{

namespace
{

constexpr std::size_t BLOCK_BYTES = std::size_t{2} << 20; // One huge page

// AddressSanitizer can only watch objects that come from the heap one by one.
#ifdef __SANITIZE_ADDRESS__
constexpr bool USE_HEAP = true;
#else
constexpr bool USE_HEAP = false;
#endif

std::size_t
LinesFor(std::size_t bytes)
{
    return (bytes + CACHE_LINE - 1) / CACHE_LINE;
}

Pool&
GetStatePool()
{
    // It is never destroyed, since a static object may hold a device until the program ends.
    static auto& pool = *new Pool;
    return pool;
}

} // namespace

void*
Pooled::operator new(std::size_t bytes)
{
    return GetStatePool().Allocate(bytes);
}

void
Pooled::operator delete(void* object, std::size_t bytes)
{
    GetStatePool().Free(object, bytes);
}

Pool::~Pool()
{
    // Objects that outlive the pool, in a program that never destroyed its simulator, keep
    // their memory.
    if (m_live == 0)
    {
        for (char* block : m_blocks)
        {
            ::operator delete(block, std::align_val_t(BLOCK_BYTES));
        }
    }
    m_blocks = std::vector<char*>(); // So that Free, called for such an object, finds no blocks
}

void*
Pool::Allocate(std::size_t bytes)
{
    NS_ASSERT(bytes > 0);
    ++m_live;
    if (USE_HEAP || bytes > LARGEST)
    {
        return ::operator new(bytes, std::align_val_t(CACHE_LINE));
    }
    const std::size_t lines = LinesFor(bytes);
    if (Freed* freed = m_free[lines])
    {
        m_free[lines] = freed->next[0];
        PrefetchBytes(freed->next.back() ? freed->next.back() : freed, 2 * CACHE_LINE);
        return freed;
    }
    if (static_cast<std::size_t>(m_end - m_fresh) < lines * CACHE_LINE)
    {
        AddBlock();
    }
    return std::exchange(m_fresh, m_fresh + lines * CACHE_LINE);
}

void
Pool::Free(void* object, std::size_t bytes)
{
    NS_ASSERT_MSG(object && m_live > 0, "an object was freed that the pool did not allocate");
    if (USE_HEAP || bytes > LARGEST)
    {
        ::operator delete(object, std::align_val_t(CACHE_LINE));
    }
    else
    {
        Freed*& first = m_free[LinesFor(bytes)];
        const Freed second = first ? *first : Freed();
        first = new (object) Freed{{first, second.next[0], second.next[1], second.next[2]}};
    }
    if (--m_live == 0 && m_blocks.size() > 1)
    {
        Shrink();
    }
}

void
Pool::Shrink()
{
    NS_ASSERT(m_live == 0);
    while (m_blocks.size() > 1)
    {
        ::operator delete(m_blocks.back(), std::align_val_t(BLOCK_BYTES));
        m_blocks.pop_back();
    }
    m_free = {};
    m_fresh = m_blocks.front();
    m_end = m_fresh + BLOCK_BYTES;
}

void
Pool::AddBlock()
{
    // Aligning a block wastes up to a huge page of address space, so later blocks are larger.
    const std::size_t bytes = BLOCK_BYTES * std::min<std::size_t>(32, 1 + m_blocks.size() / 2);
    m_fresh = static_cast<char*>(::operator new(bytes, std::align_val_t(BLOCK_BYTES)));
    m_end = m_fresh + bytes;
#ifdef MADV_HUGEPAGE
    if (!m_blocks.empty()) // A small run uses only a few pages of the first block
    {
        madvise(m_fresh, bytes, MADV_HUGEPAGE);
    }
#endif
    m_blocks.push_back(m_fresh);
}

} // namespace ns3::mrc
