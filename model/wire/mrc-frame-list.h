// SPDX-License-Identifier: GPL-2.0-only

#ifndef MRC_FRAME_LIST_H
#define MRC_FRAME_LIST_H

#include "ns3/assert.h"
#include "ns3/mrc-frame.h"

namespace ns3::mrc
{

/// A FIFO of frames, linked through Frame::next. Its owner keeps the reference counts. Boost's
/// intrusive lists read the last frame to append one, which is a cache miss per hop.
class FrameList
{
  public:
    bool IsEmpty() const
    {
        return m_first == nullptr;
    }

    const Frame* Peek() const
    {
        return m_first;
    }

    /// Prefetch the frame that Push will write to.
    void PrefetchLast() const
    {
        PrefetchBytes(m_first ? static_cast<const void*>(m_last) : this);
    }

    void Push(Frame& frame)
    {
        frame.next = nullptr;
        if (m_first)
        {
            m_last->next = &frame;
        }
        else
        {
            m_first = &frame;
        }
        m_last = &frame;
    }

    Frame& Pop()
    {
        NS_ASSERT(!IsEmpty());
        Frame& frame = *m_first;
        m_first = frame.next;
        return frame;
    }

  private:
    Frame* m_first{nullptr};
    Frame* m_last{nullptr};
};

} // namespace ns3::mrc

#endif // MRC_FRAME_LIST_H
