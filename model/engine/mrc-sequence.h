// SPDX-License-Identifier: GPL-2.0-only

#ifndef MRC_SEQUENCE_H
#define MRC_SEQUENCE_H

#include "ns3/assert.h"
#include "ns3/mrc-pool.h"

#include <algorithm>
#include <cstdint>
#include <utility>

namespace ns3::mrc
{

/// A packet's number on its connection. It never wraps; the wire carries its low 24 bits.
using Seq = int64_t;

constexpr uint32_t PSN_MASK = 0xFFFFFF;

/// The packet sequence number (PSN) that the wire carries.
constexpr uint32_t
ToPsn(Seq seq)
{
    return static_cast<uint32_t>(seq) & PSN_MASK;
}

/// Undo ToPsn: of the numbers with this PSN, the one nearest to a known number.
constexpr Seq
FromPsn(uint32_t psn, Seq near)
{
    const uint32_t ahead = (psn - ToPsn(near)) & PSN_MASK;
    return near + ahead - (ahead > PSN_MASK / 2 ? Seq{PSN_MASK} + 1 : 0);
}

/// A sliding window of values indexed by sequence number. It holds no memory until used.
template <typename T, typename Allocator = std::allocator<T>>
class Window
{
  public:
    explicit Window(Seq first = 0)
        : m_begin(first),
          m_end(first)
    {
    }

    /// The first number in the window.
    Seq Begin() const
    {
        return m_begin;
    }

    /// One past the last number in the window.
    Seq End() const
    {
        return m_end;
    }

    bool IsEmpty() const
    {
        return m_begin == m_end;
    }

    bool Holds(Seq seq) const
    {
        return seq >= m_begin && seq < m_end;
    }

    T& operator[](Seq seq)
    {
        return m_slots[SlotOf(seq)];
    }

    const T& operator[](Seq seq) const
    {
        return m_slots[SlotOf(seq)];
    }

    /// Prefetch a number's slot. The number need not be in the window.
    void Prefetch(Seq seq) const
    {
        if (!m_slots.empty())
        {
            PrefetchBytes(&(*this)[seq], sizeof(T));
        }
    }

    T& Front()
    {
        return (*this)[m_begin];
    }

    T& PushBack(T value)
    {
        if (static_cast<std::size_t>(m_end - m_begin) == m_slots.size())
        {
            Reserve(m_slots.size() + 1);
        }
        return (*this)[m_end++] = std::move(value);
    }

    void PopFront()
    {
        NS_ASSERT(!IsEmpty());
        ++m_begin;
    }

    /// Make room for this many values.
    void Reserve(std::size_t count)
    {
        if (count <= m_slots.size())
        {
            return;
        }
        std::size_t size = 1;
        while (size < count)
        {
            size *= 2;
        }
        decltype(m_slots) slots(size);
        for (Seq seq = m_begin; seq < m_end; ++seq)
        {
            slots[static_cast<std::size_t>(seq) & (size - 1)] = std::move((*this)[seq]);
        }
        m_slots.swap(slots);
    }

  private:
    std::size_t SlotOf(Seq seq) const
    {
        return static_cast<std::size_t>(seq) & (m_slots.size() - 1);
    }

    CompactVector<T, Allocator> m_slots; ///< Their number is a power of 2
    Seq m_begin;
    Seq m_end;
};

/// A Window for records that every packet touches. Call Reserve if it will grow large, since the
/// pool reuses an outgrown array only for objects of the same size.
template <typename T>
using PooledWindow = Window<T, PooledAllocator<T>>;

/// One bit per sequence number, over a sliding window. Bits outside it read as 0.
class BitWindow
{
  public:
    explicit BitWindow(Seq first = 0)
        : m_words(first >> 6)
    {
    }

    /// The 64 bits from base on, with base in the lowest.
    uint64_t Get(Seq base) const
    {
        const auto shift = static_cast<uint32_t>(base & 63);
        const uint64_t low = Word(base >> 6) >> shift;
        return shift == 0 ? low : low | Word((base >> 6) + 1) << (64 - shift);
    }

    void Prefetch(Seq seq) const
    {
        m_words.Prefetch(seq >> 6);
    }

    bool Test(Seq seq) const
    {
        return (Word(seq >> 6) >> (seq & 63) & 1) != 0;
    }

    /// Set the bits given for the 64 numbers from base on.
    void Set(Seq base, uint64_t bits = 1)
    {
        const auto shift = static_cast<uint32_t>(base & 63);
        SetInWord(base >> 6, bits << shift);
        SetInWord((base >> 6) + 1, shift == 0 ? 0 : bits >> (64 - shift));
    }

    /// Bits before this number are no longer needed.
    void ForgetBefore(Seq seq)
    {
        while (m_words.Begin() < seq >> 6)
        {
            if (m_words.IsEmpty())
            {
                m_words.PushBack(0);
            }
            m_words.PopFront();
        }
    }

  private:
    uint64_t Word(Seq index) const
    {
        return m_words.Holds(index) ? m_words[index] : 0;
    }

    void SetInWord(Seq index, uint64_t bits)
    {
        if (bits != 0 && index >= m_words.Begin())
        {
            while (m_words.End() <= index)
            {
                m_words.PushBack(0);
            }
            m_words[index] |= bits;
        }
    }

    PooledWindow<uint64_t> m_words;
};

/// A word whose lowest count bits are set; count may lie outside 0 to 64.
constexpr uint64_t
LowBits(int64_t count)
{
    if (count <= 0)
    {
        return 0;
    }
    return count >= 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1;
}

} // namespace ns3::mrc

#endif // MRC_SEQUENCE_H
